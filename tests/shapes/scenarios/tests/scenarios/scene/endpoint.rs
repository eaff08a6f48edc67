//! The manager's metrics and health checks.

use std::time::Duration;

use krmgen_testkit::Manager;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const ANNOUNCEMENT: &str = "serving metrics and health on ";

pub struct Endpoint(String);

impl Endpoint {
    pub const ARGS: [&str; 2] = ["--listen", "127.0.0.1:0"];

    pub async fn of(manager: &mut Manager) -> Self {
        manager.wait_for_log(ANNOUNCEMENT).await.unwrap();
        Self(manager.log().lines().rev().find_map(|line| line.split_once(ANNOUNCEMENT)).unwrap().1.to_owned())
    }

    /// Waits until a GET has this status, and this text in its body.
    pub async fn until(&self, path: &str, status: u16, text: &str) {
        let mut reply = String::new();
        for _ in 0..2400 {
            let mut stream = TcpStream::connect(&self.0).await.unwrap();
            stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
            reply.clear();
            stream.read_to_string(&mut reply).await.unwrap();
            let (head, body) = reply.split_once("\r\n\r\n").unwrap();
            if head.split(' ').nth(1) == Some(&status.to_string()) && body.contains(text) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("{path} never gave {status} with {text}:\n{reply}");
    }
}
