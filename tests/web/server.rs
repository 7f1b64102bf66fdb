//! A small HTTP/1.1 server on loopback that notes every request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub const HTML: &str = "text/html";
pub const TURTLE: &str = "text/turtle";
pub const RDF_XML: &str = "application/rdf+xml";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    head: String,
    pub time: Instant,
    /// How many earlier requests had this path.
    pub repeat: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.head.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }
}

type Script = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>;

pub enum Reply {
    Whole {
        status: u16,
        fields: String,
        body: Vec<u8>,
    },
    /// Writes what it likes, after which the connection closes.
    Raw(Script),
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self::Whole { status, fields: String::new(), body: Vec::new() }
    }

    pub fn ok(media_type: &str, body: impl AsRef<[u8]>) -> Self {
        Self::Whole { status: 200, fields: format!("Content-Type: {media_type}\r\n"), body: body.as_ref().into() }
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302).with("Location", to)
    }

    pub fn raw(script: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static) -> Self {
        Self::Raw(Box::new(script))
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { fields, .. } = &mut self {
            *fields += &format!("{name}: {value}\r\n");
        }
        self
    }
}

type Handler = dyn Fn(&Request) -> Reply + Send + Sync;

/// It serves until the test program ends.
#[derive(Clone)]
pub struct Server {
    pub port: u16,
    origin: String,
    log: Arc<Mutex<Vec<Request>>>,
    handler: Arc<Handler>,
}

impl Server {
    pub fn new(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(Arc::new(handler), None)
    }

    /// Serves these paths with these media types and bodies, and 404 for all others.
    pub fn of(files: &[(&str, &str, &str)]) -> Self {
        let files: Vec<[String; 3]> = files.iter().map(|&(a, b, c)| [a, b, c].map(String::from)).collect();
        Self::new(move |request| match files.iter().find(|[path, ..]| *path == request.path) {
            Some([_, media_type, body]) => Reply::ok(media_type, body),
            None => Reply::status(404),
        })
    }

    /// An HTTPS server, and its certificate in PEM.
    #[allow(deprecated)]
    pub fn secure(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Self, String) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = rustls::pki_types::PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = builder.with_single_cert(vec![identity.cert.der().clone()], key).unwrap();
        (Self::start(Arc::new(handler), Some(config.into())), identity.cert.pem())
    }

    fn start(handler: Arc<Handler>, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let origin = format!("{}://127.0.0.1:{port}", if tls.is_some() { "https" } else { "http" });
        let server = Self { port, origin, log: Arc::default(), handler };
        let own = server.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
                let (server, tls) = (own.clone(), tls.clone());
                thread::spawn(move || match tls {
                    Some(tls) => {
                        server.serve(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), socket))
                    }
                    None => server.serve(socket),
                });
            }
        });
        server
    }

    fn serve(&self, socket: impl Read + Write) -> io::Result<()> {
        let mut socket = BufReader::new(socket);
        loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                if socket.read_line(&mut head)? == 0 {
                    return Ok(());
                }
            }
            let [method, path] = [0, 1].map(|word| head.split(' ').nth(word).unwrap_or_default().to_owned());
            let request = Request { repeat: self.hits(&path), method, path, head, time: Instant::now() };
            self.log.lock().unwrap().push(request.clone());
            match (self.handler)(&request) {
                Reply::Raw(script) => return script(socket.get_mut()),
                Reply::Whole { status, fields, body } => {
                    let head = format!("HTTP/1.1 {status} -\r\n{fields}Content-Length: {}\r\n\r\n", body.len());
                    socket.get_mut().write_all(&[head.as_bytes(), &body].concat())?;
                    socket.get_mut().flush()?;
                }
            }
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.path).collect()
    }

    pub fn hits(&self, path: &str) -> usize {
        self.log.lock().unwrap().iter().filter(|request| request.path == path).count()
    }
}
