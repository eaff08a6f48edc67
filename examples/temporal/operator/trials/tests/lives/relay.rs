//! Stands between the manager and the server, to lose a reply.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone, Default)]
pub struct Relay {
    pub url: String,
    /// Once a request holds this text, its connection gets no more replies.
    lost_after: Arc<Mutex<Option<&'static str>>>,
}

impl Relay {
    pub async fn to(server: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let relay = Self { url: format!("http://{}", listener.local_addr().unwrap()), ..Self::default() };
        let shared = relay.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(shared.clone().carry(client, TcpStream::connect(&server).await.unwrap()));
            }
        });
        relay
    }

    pub fn lose_the_reply_to(&self, text: &'static str) {
        *self.lost_after.lock().unwrap() = Some(text);
    }

    async fn carry(self, mut client: TcpStream, mut server: TcpStream) {
        let ((mut asked, mut told), (mut answered, mut passed)) = (client.split(), server.split());
        let is_deaf = AtomicBool::new(false);
        let requests = async {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = asked.read(&mut buffer).await {
                let holds = |text: &mut &str| String::from_utf8_lossy(&buffer[..count]).contains(*text);
                is_deaf.fetch_or(self.lost_after.lock().unwrap().take_if(holds).is_some(), Ordering::SeqCst);
                passed.write_all(&buffer[..count]).await.ok();
            }
        };
        let replies = async {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = answered.read(&mut buffer).await {
                if !is_deaf.load(Ordering::SeqCst) {
                    told.write_all(&buffer[..count]).await.ok();
                }
            }
        };
        tokio::select! { () = requests => {}, () = replies => {} }
    }
}
