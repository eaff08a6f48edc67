//! What the mock saw, as lines such as `UpdateTractor colour,seats` and `GetTractor NOT_FOUND`.

use krmgen_mock::{Call, Code, Fault, Mock};

pub trait Calls {
    /// Asserts that the calls since the last look are these, once there are as many, and returns them.
    async fn saw(&self, expected: &[&str]) -> Vec<Call>;
    /// The same for writes alone, where retries or resyncs make any number of reads.
    async fn saw_writes(&self, expected: &[&str]) -> Vec<Call>;
    /// Waits for so many more reads.
    async fn reads(&self, count: usize);
}

impl Calls for Mock {
    async fn saw(&self, expected: &[&str]) -> Vec<Call> {
        take(self, expected, |_| true).await
    }

    async fn saw_writes(&self, expected: &[&str]) -> Vec<Call> {
        take(self, expected, |call| call.write).await
    }

    async fn reads(&self, count: usize) {
        let reads = |calls: &[Call]| calls.iter().filter(|call| !call.write).count();
        let wanted = reads(&self.calls()) + count;
        self.wait_for(|calls| reads(calls) >= wanted).await.unwrap();
    }
}

async fn take(mock: &Mock, expected: &[&str], counts: fn(&Call) -> bool) -> Vec<Call> {
    let waited = mock.wait_for(|calls| calls.iter().filter(|call| counts(call)).count() >= expected.len()).await;
    let calls: Vec<_> = mock.take_calls().into_iter().filter(counts).collect();
    assert_eq!(calls.iter().map(line).collect::<Vec<_>>(), expected, "{:?}", waited.err());
    calls
}

/// The mask is in its JSON form, which is camel case however it was sent. The mock checks the spelling.
fn line(call: &Call) -> String {
    let failure = (call.code != Code::Ok).then(|| call.code.as_str());
    let words = [Some(call.short_method()), call.request["updateMask"].as_str(), failure];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn fail_once(method: &str, code: Code) -> Fault {
    Fault { code: Some(code), ..Fault::once(method) }
}
