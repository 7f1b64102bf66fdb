//! Runs html5lib's tokenizer cases, which no tool's output can show.

#[allow(dead_code)]
#[path = "../../../tests/support/suite.rs"]
mod support;

use serde_json::{Value, json};

use super::{DoctypeToken, State, Token, Tokenizer};
use crate::report::Report;
use crate::tree::{Arena, Tree, limits};

/// Tokenizes `input`, which arrives `step` bytes at a time.
fn tokenize(input: &str, state: State, end_tag: &'static str, step: usize) -> Vec<Value> {
    let mut tokenizer = Tokenizer { state, end_tag, ..Tokenizer::default() };
    let mut arena = Arena::default();
    arena.start_page(limits::WINDOW, None);
    let mut tokens: Vec<Value> = Vec::new();
    for end in (0..input.len()).step_by(step).filter(|&end| input.is_char_boundary(end)).chain([input.len()]) {
        let tree = &mut Tree::new(&mut arena, &input[..end]);
        tokenizer.is_last = end == input.len();
        while let Some(token) = tokenizer.next(tree, &mut Report::default()) {
            let name = |tag: super::TagToken| format!("{}{}", tag.tag.name(), tree.str(tag.name));
            let token = match token {
                Token::Text(text) => json!(["Character", tree.str(text)]),
                Token::Nul(count) => json!(["Character", "\0".repeat(count)]),
                Token::Comment(text) => json!(["Comment", tree.str(text)]),
                Token::End(tag) => json!(["EndTag", name(tag)]),
                Token::Start(tag) => {
                    let slots = tree.arena.attributes[tag.attributes.indexes()].iter();
                    let attributes: Value = slots.map(|slot| (tree.str(slot.name()), tree.str(slot.value))).collect();
                    if tag.self_closing {
                        json!(["StartTag", name(tag), attributes, true])
                    } else {
                        json!(["StartTag", name(tag), attributes])
                    }
                }
                Token::Doctype(text, is_closed) => {
                    let DoctypeToken { name, public_id, system_id, forces_quirks } =
                        DoctypeToken::parse(tree.str(text), is_closed);
                    json!(["DOCTYPE", Some(name).filter(|name| !name.is_empty()), public_id, system_id, !forces_quirks])
                }
                Token::Eof => break,
            };
            match tokens.last_mut() {
                Some(last) if last[0] == "Character" && token[0] == "Character" => {
                    last[1] = format!("{}{}", last[1].as_str().unwrap(), token[1].as_str().unwrap()).into();
                }
                _ => tokens.push(token),
            }
        }
    }
    tokens
}

fn run_case(case: &Value) -> Result<(), String> {
    let field = |name: &str| match case["doubleEscaped"] == true {
        true => {
            serde_json::from_str(&case[name].to_string().replace("\\\\u", "\\u")).map_err(|error| error.to_string())
        }
        false => Ok(case[name].clone()),
    };
    let (input, expected): (Value, Value) = (field("input")?, field("output")?);
    let input = input.as_str().unwrap().replace("\r\n", "\n").replace('\r', "\n");
    let end_tag = case["lastStartTag"].as_str().unwrap_or_default().to_owned().leak();
    for state in case["initialStates"].as_array().unwrap_or(&vec![json!("Data state")]) {
        let state = match state.as_str().unwrap() {
            "Data state" => State::Data,
            "RCDATA state" => State::Rcdata,
            "RAWTEXT state" => State::Rawtext,
            "Script data state" => State::Script,
            "PLAINTEXT state" => State::Plaintext,
            "CDATA section state" => State::Cdata,
            other => panic!("unknown state {other}"),
        };
        for step in [usize::MAX, 1] {
            let tokens = Value::from(tokenize(&input, state, end_tag, step));
            if tokens != expected {
                return Err(format!("{input:?} in {state:?}, step {step}, gave {tokens}, not {expected}"));
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs the public suites"]
fn html5lib_tokenizer() {
    let mut suite = support::Suite::new("html5lib-tokenizer");
    for entry in support::shared("suites/html5lib-tests/tokenizer").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "test") {
            let file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            for (index, case) in file["tests"].as_array().into_iter().flatten().enumerate() {
                suite.case(&format!("{}#{index}", path.file_stem().unwrap().display()), run_case(case));
            }
        }
    }
    suite.finish(6806);
}
