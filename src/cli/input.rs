//! Standard input for the protocol, a line at a time.

use std::{borrow::Cow, io, sync::LazyLock};

use bytes::Bytes;
use regex::bytes::{Captures, Regex};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    sync::oneshot,
};
use tokio_util::io::StreamReader;

use crate::tools::MAX_CALL_BYTES;

/// No tool's arguments come near this, and the JSON parser gives up at twice as much.
const MAX_DEPTH: usize = 64;

/// `open` is dropped when the input ends.
pub fn requests(input: impl AsyncRead + Unpin, open: oneshot::Sender<()>) -> impl AsyncRead + Unpin {
    let lines = futures_util::stream::try_unfold((BufReader::new(input), open), async |(mut input, open)| {
        let mut line = Vec::new();
        let read = (&mut input).take(MAX_CALL_BYTES as u64).read_until(b'\n', &mut line).await?;
        io::Result::Ok((read > 0).then(|| (Bytes::from(parsable(line)), (input, open))))
    });
    StreamReader::new(Box::pin(futures_util::StreamExt::fuse(lines)))
}

/// rmcp leaves a line that it cannot parse unanswered, even if it is valid JSON.
fn parsable(line: Vec<u8>) -> Vec<u8> {
    without_huge_numbers(without_deep_values(without_lone_surrogates(line)))
}

/// Makes text of a number that no float holds, so that its tool refuses the argument.
fn without_huge_numbers(line: Vec<u8>) -> Vec<u8> {
    static STRING_OR_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s-u)"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*"#).expect("it is valid"));
    static LONG_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\d[eE]\+?\d|\d{20}").expect("it is valid"));
    if !LONG_NUMBER.is_match(&line) {
        return line;
    }
    let is_huge = |token: &[u8]| str::from_utf8(token).is_ok_and(|token| token.parse().is_ok_and(f64::is_infinite));
    let mend =
        |found: &Captures| if is_huge(&found[0]) { br#""too large a number""#.to_vec() } else { found[0].to_vec() };
    Cow::into_owned(STRING_OR_NUMBER.replace_all(&line, mend))
}

/// JavaScript writes half an emoji as a lone surrogate.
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

/// Empties what is nested too deep, so that its tool refuses the argument.
fn without_deep_values(mut line: Vec<u8>) -> Vec<u8> {
    if memchr::memchr2_iter(b'[', b'{', &line).nth(MAX_DEPTH).is_none() {
        return line;
    }
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    line.retain(|&byte| {
        let before = depth;
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        before.min(depth) < MAX_DEPTH || byte == b'\n'
    });
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::terminal::tests::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_line_of_any_depth_parses_and_a_shallow_one_is_unchanged(text in r#"[\[\]{}"\\a]{0,300}"#, depth in 0..300_usize) {
            let deep = (0..depth).fold(json!(text), |inner, level| if level % 2 == 0 { json!([inner]) } else { json!({ "a": inner }) });
            let message = json!({ "text": text, "deep": deep, "id": 7 });
            let read: Value = serde_json::from_slice(&without_deep_values(message.to_string().into())).unwrap();
            prop_assert_eq!((&read["text"], &read["id"]), (&message["text"], &message["id"]));
            prop_assert_eq!(read == message, depth < MAX_DEPTH - 1);
        }
    }

    #[test]
    fn only_numbers_past_a_floats_range_are_replaced() {
        let line = format!(r#"["a\" 1e999", 1e308, -1E+999, {}]"#, "9".repeat(400));
        let read: Value = serde_json::from_slice(&parsable(line.into())).unwrap();
        assert_eq!(read, json!(["a\" 1e999", 1e308, "too large a number", "too large a number"]));
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let line = without_lone_surrogates(br#""\ud83c\udf89 \uD83D! \\ud83d \udf89\ud7ff""#.to_vec());
        assert_eq!(serde_json::from_slice::<String>(&line).unwrap(), "🎉 \u{fffd}! \\ud83d \u{fffd}\u{d7ff}");
    }
}
