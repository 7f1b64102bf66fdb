//! Reads a response byte for byte, so that a test can tell a whole one from a broken one.

use std::io::Read;

pub struct Answer {
    pub status: u16,
    /// Those of the header and of the trailer.
    fields: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Whether it ended as its framing says that it should.
    pub is_whole: bool,
}

impl Answer {
    /// Reads to the end of the connection. The status is 0 if no head came.
    pub fn read(mut socket: impl Read) -> Self {
        let mut bytes = Vec::new();
        let is_closed_well = socket.read_to_end(&mut bytes).is_ok();
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut head = httparse::Response::new(&mut headers);
        let Ok(httparse::Status::Complete(length)) = head.parse(&bytes) else {
            return Self { status: 0, fields: Vec::new(), body: bytes, is_whole: false };
        };
        let (status, rest) = (head.code.unwrap(), &bytes[length..]);
        let mut answer = Self { status, fields: owned(head.headers), body: Vec::new(), is_whole: false };
        if answer.field("transfer-encoding") == "chunked" {
            answer.is_whole = answer.take_chunks(rest).is_some();
        } else {
            answer.body = rest.to_vec();
            answer.is_whole = answer.field("content-length").parse().map_or(is_closed_well, |n: usize| n == rest.len());
        }
        answer
    }

    fn take_chunks(&mut self, mut rest: &[u8]) -> Option<()> {
        loop {
            let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(rest) else { return None };
            if size == 0 {
                let mut headers = [httparse::EMPTY_HEADER; 8];
                let trailer = httparse::parse_headers(&rest[start..], &mut headers).ok()?;
                return trailer.is_complete().then(|| self.fields.extend(owned(trailer.unwrap().1)));
            }
            let end = start + size as usize;
            self.body.extend(rest.get(start..end)?);
            rest = rest.get(end + 2..)?;
        }
    }

    /// Empty if there is none. `name` is in lower case.
    pub fn field(&self, name: &str) -> &str {
        self.fields.iter().find(|(field, _)| field == name).map_or("", |(_, value)| value)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body of an answer that must be a whole 200.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert!(self.status == 200 && self.is_whole, "{} {:.300}", self.status, self.text());
        self.text()
    }

    /// Checks that it is a failure with this status, whose message holds `words`.
    #[track_caller]
    pub fn fails(&self, status: u16, words: &str) {
        assert!(self.status == status && self.text().contains(words), "{} {:.300}", self.status, self.text());
    }
}

fn owned(headers: &[httparse::Header<'_>]) -> Vec<(String, String)> {
    headers.iter().map(|it| (it.name.to_ascii_lowercase(), String::from_utf8_lossy(it.value).into())).collect()
}
