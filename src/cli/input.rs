//! Standard input for the protocol, a line at a time.

use std::{borrow::Cow, io, sync::LazyLock};

use bytes::Bytes;
use regex::bytes::{Captures, Regex};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

use crate::tools::MAX_CALL_BYTES;

pub fn requests(input: impl AsyncRead + Unpin) -> impl AsyncRead + Unpin {
    let lines = futures_util::stream::try_unfold(BufReader::new(input), async |mut input| {
        let mut line = Vec::new();
        let read = (&mut input).take(MAX_CALL_BYTES as u64).read_until(b'\n', &mut line).await?;
        io::Result::Ok((read > 0).then(|| (Bytes::from(without_lone_surrogates(line)), input)))
    });
    StreamReader::new(Box::pin(futures_util::StreamExt::fuse(lines)))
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
