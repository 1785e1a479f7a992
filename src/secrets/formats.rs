//! Finds tokens by the prefix that their issuer gives them.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::detector::{Ending, Span, is_cut_off, line_break};

/// A search for up to this many literals uses SIMD.
const LITERALS_PER_SEARCH: usize = 64;
/// This much after a prefix is masked when the token is cut off there.
const MIN_PART_BYTES: usize = 4;
/// No word is this long.
const RANDOM_RUN_BYTES: usize = 16;

/// The placeholder's name, the prefixes, what may follow one besides letters and digits, and the least that does.
type Format = (&'static str, &'static str, &'static str, usize);

const FORMATS: &[Format] = &[
    ("github_token", "ghp_ gho_ ghu_ ghs_ ghr_", "", 30),
    ("github_token", "github_pat_", "_", 50),
    ("gitlab_token", "glpat- gldt- glrt- glptt- gloas- glcbt- glagent- glft- GR1348941", "_-.", 20),
    ("anthropic_key", "sk-ant-", "_-", 24),
    ("api_key", "sk-", "_-", 30),
    ("stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", "", 16),
    ("aws_key_id", "AKIA ASIA", "", 16),
    ("aws_key", "ABSK bedrock-api-key-", "+/=", 60),
    ("google_key", "AIza", "_-", 35),
    ("google_token", "ya29. 1//0", "_-.", 40),
    ("google_secret", "GOCSPX-", "_-", 24),
    ("slack_token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxe. xapp-", "-.", 20),
    (
        "webhook",
        "hooks.slack.com/ discord.com/api/webhooks/ webhook.office.com/webhookb2/ office.com/webhook/",
        "/_-@",
        40,
    ),
    ("npm_token", "npm_", "", 36),
    ("pypi_token", "pypi-Ag", "_-", 50),
    ("nuget_key", "oy2", "", 43),
    ("rubygems_key", "rubygems_", "", 48),
    ("docker_token", "dckr_pat_ dckr_oat_", "_-", 27),
    ("huggingface_token", "hf_ api_org_", "", 34),
    ("sendgrid_key", "SG.", "_-.", 60),
    ("digitalocean_token", "dop_v1_ doo_v1_ dor_v1_", "", 64),
    ("shopify_token", "shpat_ shpca_ shppa_ shpss_", "", 32),
    ("square_token", "sq0atp- sq0csp-", "_-", 22),
    ("vault_token", "hvs. hvb.", "_-", 24),
    ("grafana_token", "glsa_ glc_", "_+/=", 32),
    ("sentry_token", "sntrys_ sntryu_", "_+/=", 60),
    ("databricks_token", "dapi", "", 32),
    ("doppler_token", "dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit.", "_-.", 40),
    ("atlassian_token", "ATATT3 ATCTT3", "_-=", 100),
    ("planetscale_token", "pscale_tkn_ pscale_pw_ pscale_oauth_", "_-.=", 32),
    ("age_key", "AGE-SECRET-KEY-1", "", 58),
    ("api_key", "gsk_ xai- pplx- r8_ lin_api_ ntn_ pul- sbp_ pnu_ AKCp cmVmd", "", 36),
    ("api_key", "PMAK- HRKU- xkeysib- tskey- figd_ nvapi- fo1_ ops_eyJ dt0c01.", "_-.", 30),
    ("api_key", "tvly- sgp_ odt_ NRAK- NRAA- NRII- NRIQ-", "_-", 27),
    ("grafana_token", "eyJrIjoi", "=", 60),
    ("password_hash", "$2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $apr1$ $argon2", "./$=,+", 24),
    ("jwt", "eyJ", "_-.", 40),
];

static PREFIXES: LazyLock<Vec<(&str, &Format)>> =
    LazyLock::new(|| FORMATS.iter().flat_map(|format| format.1.split(' ').map(move |text| (text, format))).collect());

static SEARCHES: LazyLock<Vec<AhoCorasick>> = LazyLock::new(|| {
    let build = |prefixes: &[(&str, _)]| {
        let literals = prefixes.iter().map(|(prefix, _)| prefix);
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals).expect("a few literals build")
    };
    PREFIXES.chunks(LITERALS_PER_SEARCH).map(build).collect()
});

pub fn find(text: &str, ending: Ending, spans: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    for (search, prefixes) in SEARCHES.iter().zip(PREFIXES.chunks(LITERALS_PER_SEARCH)) {
        let mut from = 0;
        while let Some(found) = search.find(&bytes[from..]) {
            let (start, body, format) = (from + found.start(), from + found.end(), prefixes[found.pattern()].1);
            from = body;
            if starts_word(&bytes[..start]) {
                let (length, is_token) = read_body(&bytes[body..], format, ending);
                spans.extend(is_token.then(|| Span::new(start..body + length, format.0)));
                // Going on inside it could read a long word once for each prefix in it.
                from += length;
            }
        }
    }
}

/// Also after an escape such as `\n` or `%3D`.
fn starts_word(before: &[u8]) -> bool {
    !before.last().is_some_and(u8::is_ascii_alphanumeric) || matches!(before, [.., b'\\', _] | [.., b'%', _, _])
}

/// The length of what follows a prefix, and whether that makes it a token.
fn read_body(text: &[u8], &(name, _, symbols, min_bytes): &Format, ending: Ending) -> (usize, bool) {
    let run = |text: &[u8]| {
        let is_allowed = |byte: &&u8| byte.is_ascii_alphanumeric() || symbols.as_bytes().contains(byte);
        let run = &text[..text.iter().take_while(is_allowed).count()];
        // A full stop ends the sentence, not the token.
        run.len() - run.iter().rev().take_while(|&&byte| byte == b'.').count()
    };
    let first = run(text);
    // Base64 of any JSON starts as a JWT does, and only a JWT has a second such part.
    let is_valid = |body: &[u8]| looks_random(body) && (name != "jwt" || body.windows(3).any(|part| part == b".ey"));
    if first >= min_bytes {
        return (first, is_valid(&text[..first]) || is_cut_off(&text[first..], ending));
    }
    // Too short as it stands, so a program may have wrapped it.
    let next = first + line_break(&text[first..]);
    let rest = if next > first { run(&text[next..]) } else { 0 };
    if first + rest >= min_bytes && is_valid(&[&text[..first], &text[next..next + rest]].concat()) {
        return (next + rest, true);
    }
    let is_word = text[..first].iter().all(|byte| !byte.is_ascii_digit() && !byte.is_ascii_uppercase());
    (first, first >= MIN_PART_BYTES && !is_word && is_cut_off(&text[first..], ending))
}

/// Unlike words joined by dashes, as in `sk-learn-tutorial-for-beginners-2024`.
fn looks_random(body: &[u8]) -> bool {
    let has = |class: fn(&u8) -> bool| body.iter().any(class);
    body.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| run.len() >= RANDOM_RUN_BYTES)
        || (has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
}
