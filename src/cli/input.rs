//! Standard input for the protocol, a line at a time.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
    sync::LazyLock,
};

use bytes::Bytes;
use regex::bytes::{Captures, Regex};
use tokio::{io::AsyncRead, sync::mpsc};
use tokio_util::io::StreamReader;

use crate::tools::MAX_CALL_BYTES;

pub fn requests() -> impl AsyncRead + Unpin {
    let (sender, mut lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let read = io::stdin().lock().take(MAX_CALL_BYTES as u64).read_until(b'\n', &mut line);
            if !matches!(read, Ok(1..))
                || sender.blocking_send(io::Result::Ok(Bytes::from(without_lone_surrogates(line)))).is_err()
            {
                break;
            }
        }
    });
    StreamReader::new(futures_util::stream::poll_fn(move |task| lines.poll_recv(task)))
}

/// JavaScript writes half an emoji as a lone surrogate. rmcp cannot parse that, and would leave the call unanswered.
fn without_lone_surrogates(line: Vec<u8>) -> Vec<u8> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)").expect("it is valid")
    });
    if [br"\ud", br"\uD"].iter().all(|start| memchr::memmem::find(&line, *start).is_none()) {
        return line;
    }
    let mend = |found: &Captures| if found.get(1).is_some() { br"\ufffd".to_vec() } else { found[0].to_vec() };
    Cow::into_owned(ESCAPES.replace_all(&line, mend))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let line = without_lone_surrogates(br#""\ud83c\udf89 \uD83D! \\ud83d \udf89\ud7ff""#.to_vec());
        assert_eq!(serde_json::from_slice::<String>(&line).unwrap(), "🎉 \u{fffd}! \\ud83d \u{fffd}\u{d7ff}");
    }
}
