use proptest::{collection::vec, prelude::*};

use super::*;
use crate::terminal::tests::seeded;

const PASSWORD: &str = "plum-tree-4471";

/// Made here, so that no scanner takes this file for a leak.
fn random(length: usize) -> String {
    "q7Lm2XvB9sKd4RtY1nWz8HcF5gPj3".chars().cycle().take(length).collect()
}

fn knowing(variables: &[(&str, &str)]) -> Secrets {
    let secrets = Secrets::on(vec![Regex::new(r"ACME-\d{6}").unwrap()]);
    secrets.learn_environment(&variables.iter().map(|(name, value)| (name.into(), value.into())).collect());
    secrets
}

fn secrets() -> Secrets {
    knowing(&[("DB_PASSWORD", PASSWORD)])
}

fn key_file() -> String {
    format!("-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\nAb3=\n-----END RSA PRIVATE KEY-----\n", random(64))
}

/// In each case `§` stands for the secret, and the rest must stay.
#[track_caller]
fn assert_masked(secret: &str, cases: &[&str]) {
    let wrong = |case: &&&str| {
        let masked = knowing(&[]).mask(&case.replace('§', secret)).into_owned();
        PLACEHOLDER.replace_all(&masked, "§") != **case
    };
    assert_eq!(cases.iter().filter(wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_password_is_found_by_the_name_beside_it() {
    let cases = [
        "DB_PASSWORD=§",
        "export PGPASSWORD='§'; psql",
        "$env:SMTP_PASS = \"§\"",
        "set \"CLIENT_SECRET=§\"",
        "  password: § # rotate",
        "{\"user\": \"ann\", \"dbPassword\": \"§\"}",
        r#"{\"password\":\"§\"}"#,
        "Server=db;User Id=sa;Pwd=§;Encrypt=true",
        "spring.datasource.password = §",
        "password: str = '§'",
        "$config['password'] => '§',",
        "define('DB_PASSWORD', '§');",
        "if password == '§':",
        "<Pass encoding=\"plain\">§</Pass>",
        "<Password>§</Password>",
        "<add key=\"ClearTextPassword\" value=\"§\" />",
        "- name: DB_PASSWORD\n  value: §",
        "mysql --password=§ shop",
        "docker login --password § -u ann",
        "machine shop login ann password §",
        "postgres://app:§@db/app",
        "redis://:§@cache:6379",
        "curl -s -u ann:§ https://shop",
        "ConvertTo-SecureString '§' -AsPlainText",
        "GET /cart?access_token=§&page=2",
        "password=§\0HOME=/root",
    ];
    assert_masked("quince-9931", &cases);
    assert_masked("p@s$;w#r&d(9", &["DB_PASSWORD=§", "password = '§'", "amqp://app:§@queue"]);
    assert_masked("{Y>9.5C <0-3q|=$(v[I;F(O%J9#:i", &["define('AUTH_KEY',   '§');"]);
    assert_masked("correct horse battery", &["passphrase = \"§\""]);
}

#[test]
fn a_token_is_found_by_its_format_or_its_header() {
    for (prefix, length) in [("ghp_", 36), ("sk-proj-", 80), ("AIza", 35), ("xoxb-1-2-", 24), ("glpat-", 20)] {
        assert_masked(&(prefix.to_owned() + &random(length)), &["§", "it is §.", "[\"§\"]", r"a\n§"]);
    }
    assert_masked(&format!("eyJ{0}.eyJ{0}.{0}", random(30)), &["Cookie: session=§; Path=/"]);
    let headers = ["Authorization: Bearer §", "-H 'X-Api-Key: §'", "https://§@host/repo", "SECRET_KEY_BASE=§"];
    assert_masked(&random(40), &headers);
    assert_masked("YW5uOnF1aW5jZQ==", &["\"Authorization\": \"Basic §\""]);
    assert_masked("ACME-123456", &["badge § here"]);
}

#[test]
fn words_code_hashes_and_paths_are_left_alone() {
    let cases = [
        "POSTGRES_PASSWORD=postgres",
        "TOKEN=abc",
        "password = get_password()",
        "password = args.password",
        "self.api_key = config2.api_key;",
        "token = oauth2_token",
        "let token: Option<Token> = lexer.next();",
        "password: string",
        "if password == other_value1:",
        "Token::Number1",
        "password = os.environ[\"DB_PASSWORD\"]",
        "DB_PASSWORD=${DB_PASSWORD}",
        "token: ${{ secrets.NPM_TOKEN }}",
        "$password = $credential.Password",
        "API_KEY=<your key>",
        "API_KEY=your-api-key-here",
        "\"password\": \"Enter your password\"",
        "PASSWORD_FIELD = \"user_password\"",
        "PWD=/home/ann/shop2",
        "SSH_AUTH_SOCK=/tmp/ssh-Xk29aB71qZ/agent.512",
        "PRIVATE_KEY=C:\\keys\\id_ed25519",
        "E_BAD_TOKEN = 0x8004400a,",
        "Bearer realm=\"shop\"",
        "max_tokens=128000",
        "--- PASS: TestCart2 (0.01s)",
        "src/auth/token.rs:120:5",
        "Unexpected token: ILLEGAL",
        "password authentication failed for user ann",
        "cache key: 4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a",
        "COMMIT=4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a",
        "PublicKeyToken=b77a5c561934e089",
        "postgres://postgres:postgres@db:5432/app https://host:8443/a@b git@host:shop.git",
        "npm_config_registry sk-learn-tutorial-for-complete-beginners-2024 task-q7Lm2XvB9sKd4RtY1nWz8HcF5gPj3q7",
        "if '-----BEGIN PRIVATE KEY-----' in text:\n    return parse(text)",
    ];
    assert_masked("", &cases);
}

#[test]
fn a_variables_value_is_masked_anywhere_if_its_name_and_value_say_so() {
    let secrets = knowing(&[
        ("DB_PASSWORD", PASSWORD),
        ("DATABASE_URL", "postgres://app:quince-9931@db/app"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("CSRF_TOKEN", "a1b2"),
        ("PWD", "/srv/shop-2024"),
    ]);
    let masked = secrets.mask("x plum-tree-4471 quince-9931 postgres a1b2 /srv/shop-2024");
    assert_eq!(masked, "x [secret:DB_PASSWORD] [secret:password] postgres a1b2 /srv/shop-2024");
    secrets.clone().learn_command("export API_TOKEN=fig-7730-leaf; echo $API_TOKEN");
    assert_eq!(secrets.mask("fig-7730-leaf"), "[secret:API_TOKEN]");
}

#[test]
fn a_private_key_keeps_only_its_header_lines() {
    let masked = |text: &str| PLACEHOLDER.replace_all(&secrets().mask(text), "§").into_owned();
    let expected = "-----BEGIN RSA PRIVATE KEY-----\n§\n§\n§\n-----END RSA PRIVATE KEY-----\n";
    assert_eq!(masked(&(key_file() + "done")), expected.to_owned() + "done");
    assert_eq!(masked(&key_file().replace('\n', "\\n")), expected.replace('\n', "\\n"));
    assert_eq!(masked(key_file().split_once('\n').unwrap().1), expected.split_once('\n').unwrap().1);
    assert_eq!(masked(&key_file().replace('\n', "\r\n12: ")), expected.replace('\n', "\r\n12: "));
}

#[test]
fn the_start_of_a_secret_that_was_cut_off_is_masked() {
    assert_eq!(secrets().mask("is plum-tr… or"), "is [secret:DB_PASSWORD]… or");
    assert_eq!(secrets().mask_after("", "is plum-tr", Ending::Unfinished), "is [secret:DB_PASSWORD]");
    assert_eq!(secrets().mask_after("is ghp", "_q7Lm2", Ending::Unfinished), "[secret:github_token]");
    assert_eq!(secrets().mask("a plum-tr"), "a plum-tr");
}

#[test]
fn a_drawing_keeps_its_layout() {
    assert_eq!(secrets().mask_keeping_width("|plum-\x1b[1mtree-4471|"), "|[secret]      \x1b[1m|");
}

#[test]
fn placeholders_and_secrets_are_refused_only_while_masking() {
    let (on, off) = (secrets(), Secrets::default());
    assert!(on.refuse_placeholder("A=[secret:A]").unwrap_err().to_string().contains("[secret:A] only stands for"));
    let error = on.refuse_secret("echo\necho plum-tree-4471").unwrap_err().to_string();
    assert!(error.contains("line 2") && !error.contains(PASSWORD), "{error}");
    assert!(off.refuse_secret("A=[secret:A] password=quince-9931").is_ok() && off.mask(PASSWORD) == PASSWORD);
}

/// Parted by `|`.
const PIECES: &str = "password|TOKEN|=|: |\"|'| |\n|\r\n|é|日|plum|-tree-4471|ghp_|q7Lm2XvB9sKd4RtY1nW|://|a:|@h|\x1b[31m|\x1b[2A|\
    \x1b]8;;|\x07|\x1b|[secret:A]|…|\\n|-----BEGIN PRIVATE KEY-----|-----END PRIVATE KEY-----|Bearer |ACME-123456|curl -u ";

fn texts() -> impl Strategy<Value = String> {
    vec(proptest::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_keeps_its_lines_and_loses_the_known_value(before in texts(), after in texts()) {
        let (secrets, text) = (secrets(), format!("{before} {PASSWORD}{after}"));
        for masked in [secrets.mask(&text).into_owned(), secrets.mask_after("", &text, Ending::Unfinished), secrets.mask_keeping_width(&text)] {
            prop_assert!(!masked.contains(PASSWORD));
            prop_assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_colour_or_a_line_break_at_any_place_hides_no_secret(at in 0..99usize, token: bool, insert in "\x1b\\[1;31m|\r?\n {0,9}|\n +\\| ") {
        // A token is recognised by its prefix, and past its least length the rest could be any word.
        let (secret, places) = if token { ("ghp_".to_owned() + &random(36), 4..34) } else { (PASSWORD.into(), 1..14) };
        let (start, end) = secret.split_at(places.start + at % places.len());
        let masked = secrets().mask(&format!("<{start}{insert}{end}>")).into_owned();
        prop_assert_eq!(PLACEHOLDER.replace_all(&masked, ""), format!("<{insert}>"));
        prop_assert_eq!(secrets().mask(&masked), masked.as_str());
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn any_split_of_a_stream_is_masked_as_the_whole_is(filler in 0..3000usize, step in 1..70_000usize, one_line: bool) {
        let unit = format!("{} {PASSWORD} token=quince-9931 é\n{}", "x".repeat(filler), key_file());
        let unit = if one_line { unit.replace('\n', " ") } else { unit };
        let (text, mut masker) = (unit.repeat(300_000 / unit.len()), StreamMasker::new(secrets()));
        let (mut masked, mut rest) = (String::new(), text.as_str());
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary(step));
            masked += &masker.push(piece.to_owned());
        }
        prop_assert!(masked + &masker.flush() == secrets().mask(&text));
    }
}
