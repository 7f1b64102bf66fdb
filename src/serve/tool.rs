//! A tool's command line, read from query parameters.

use std::sync::{Mutex, MutexGuard};

use clap::{Arg, ArgMatches, Command, Parser};
use serde_json::{Value, json};

use super::failure::Failure;
use crate::sync::lock;

/// Each takes a hundred times the bytes that a form needs for it.
const PARAMETER_LIMIT: usize = 1000;

/// The decoded parameters of a request, in order.
#[derive(Default)]
pub(super) struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// Adds those in a query string or a form.
    pub fn extend(&mut self, encoded: &[u8]) -> Result<(), Failure> {
        // The form parser would put U+FFFD in their place, and so change what was asked.
        if percent_encoding::percent_decode(encoded).decode_utf8().is_err() {
            return Err(Failure::bad_request("the parameters are not in UTF-8"));
        }
        self.0.extend(url::form_urlencoded::parse(encoded).into_owned().take(PARAMETER_LIMIT + 1));
        if self.0.len() > PARAMETER_LIMIT {
            return Err(Failure::bad_request(format_args!("parameter-limit: there are more than {PARAMETER_LIMIT}")));
        }
        Ok(())
    }

    /// Takes out all values of one parameter.
    pub fn take_all(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |(key, _)| key == name).map(|(_, value)| value).collect()
    }

    /// Takes out a parameter that may not be repeated.
    pub fn take(&mut self, name: &str) -> Result<Option<String>, Failure> {
        let mut values = self.take_all(name);
        if values.len() > 1 {
            return Err(Failure::bad_request(format_args!("the parameter {name} is given more than once")));
        }
        Ok(values.pop())
    }

    /// Takes out a parameter that is on or off.
    pub fn take_switch(&mut self, name: &str) -> Result<Option<bool>, Failure> {
        self.take(name)?.map(|value| is_on(name, &value)).transpose()
    }
}

fn is_on(name: &str, value: &str) -> Result<bool, Failure> {
    match &*value.to_ascii_lowercase() {
        "" | "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err(Failure::bad_request(format_args!("the parameter {name} takes no value, or true or false"))),
    }
}

type Build<T> = dyn Fn(&mut ArgMatches) -> Result<T, clap::Error> + Send + Sync;

/// A tool whose flags a request may set, to give a `T`.
pub(crate) struct Tool<T> {
    name: String,
    /// Built once, because that takes longer than a small page does.
    command: Mutex<Command>,
    allowed: Vec<Arg>,
    fixed: &'static [&'static str],
    build: Box<Build<T>>,
}

impl<T: 'static> Tool<T> {
    /// The tool whose flags are `F`. Its command line opens with `fixed`, and a request may add the long
    /// flags in `allowed` and no others, so that a new flag is closed to strangers until it is listed.
    ///
    /// # Panics
    ///
    /// If `F` lacks one of the allowed flags.
    pub fn new<F: Parser + 'static>(fixed: &'static [&'static str], allowed: &[&[&str]], build: fn(F) -> T) -> Self {
        let mut command = F::command().no_binary_name(true).args_override_self(true);
        command.build();
        let find = |name: &&str| {
            let flag = command.get_arguments().find(|flag| flag.get_long() == Some(name));
            flag.unwrap_or_else(|| panic!("{} has no flag --{name}", command.get_name())).clone()
        };
        Self {
            name: command.get_name().to_owned(),
            allowed: allowed.concat().iter().map(find).collect(),
            command: command.into(),
            fixed,
            build: Box::new(move |matches| F::from_arg_matches_mut(matches).map(build)),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn command(&self) -> MutexGuard<'_, Command> {
        lock(&self.command)
    }

    /// Reads all `parameters` as flags.
    pub(super) fn configure(&self, parameters: Parameters) -> Result<T, Failure> {
        let mut arguments: Vec<String> = self.fixed.iter().map(|&word| word.into()).collect();
        for (name, value) in parameters.0 {
            let is_named = |flag: &&Arg| flag.get_long() == Some(&name);
            let flag = self.allowed.iter().find(is_named).ok_or_else(|| self.refusal(&name))?;
            // One word for each, so that no value can pass for a flag.
            if flag.get_action().takes_values() {
                arguments.push(format!("--{name}={value}"));
            } else if is_on(&name, &value)? {
                arguments.push(format!("--{name}"));
            }
        }
        let matches = self.command().try_get_matches_from_mut(arguments);
        matches.and_then(|mut matches| (self.build)(&mut matches)).map_err(|error| {
            // The usage that follows is that of the command line.
            let text = error.to_string();
            Failure::bad_request(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        })
    }

    fn refusal(&self, name: &str) -> Failure {
        let is_flag = self.command().get_arguments().any(|flag| flag.get_long() == Some(name));
        let problem = if is_flag { "a request may not set" } else { "there is no parameter" };
        let names: Vec<_> = self.allowed.iter().filter_map(Arg::get_long).collect();
        Failure::bad_request(format_args!("{problem} {name:.80}; the flags here are {}", names.join(", ")))
    }

    /// The tool and its parameters, from which the page makes its form.
    pub(super) fn describe(&self, path: &str) -> Value {
        let describe = |flag: &Arg| {
            let takes_value = flag.get_action().takes_values();
            let values = flag.get_possible_values();
            let values: Vec<_> = values.iter().filter(|_| takes_value).map(|value| value.get_name()).collect();
            json!({
                "name": flag.get_long(),
                "help": flag.get_help().map(ToString::to_string),
                "value": flag.get_value_names().and_then(<[_]>::first).filter(|_| takes_value).map(ToString::to_string),
                "choices": values,
                "isList": flag.get_value_delimiter().is_some(),
            })
        };
        json!({
            "name": self.name,
            "path": path,
            "about": self.command().get_about().map(ToString::to_string),
            "parameters": self.allowed.iter().map(describe).collect::<Vec<_>>(),
        })
    }
}
