//! An HTTP server on loopback that keeps what it is sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: String,
    pub body: Value,
}

pub struct MockServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    pub fn start(mut answer: impl FnMut(&Request) -> (u16, Value) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read(&mut BufReader::new(&stream));
                let (status, body) = answer(&request);
                requests.lock().unwrap().push(request);
                let body = body.to_string();
                let head = format!("content-length: {}\r\nconnection: close\r\nretry-after: 0", body.len());
                let _ = write!(stream, "HTTP/1.1 {status} Mock\r\n{head}\r\n\r\n{body}");
            }
        });
        server
    }

    pub fn answering(status: u16) -> Self {
        Self::start(move |_| (status, Value::Null))
    }

    /// Those since the last call.
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read(reader: &mut impl BufRead) -> Request {
    let lines: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let start: Vec<&str> = lines[0].split(' ').collect();
    let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Request { method: start[0].into(), path: start[1].into(), headers: lines[1..].join("\n"), body }
}
