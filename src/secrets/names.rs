//! Which names of variables, settings and options say that their value is secret.

/// Also as the end of a word, as in `PGPASSWORD`.
const PASSWORD_WORDS: &str = "password passwd passphrase secret";
const SHORT_PASSWORD_WORDS: &str = "pass pwd pw";
const TOKEN_WORDS: &str = "token apikey accesskey secretkey privatekey accountkey authkey credential credentials";
const SHORT_TOKEN_WORDS: &str = "auth authorization pat sig";
/// These make a `key` secret. Most others are keys of maps, caches and tables.
const SECRET_KEY_KINDS: &str = "api access secret private account encryption signing master license app application \
    auth client consumer session subscription storage shared preshared unseal admin service deploy function functions";
const OPEN_KEY_KINDS: &str = "public pub publishable cache gpg pgp primary foreign sort partition idempotency host \
    registry row object translation";
/// A name that ends with one of these is about a secret, and does not hold it.
const DESCRIBING_WORDS: &str = "file path dir directory url uri endpoint name id type kind length size count limit \
    expiry expires ttl timeout lifetime enabled required policy prompt label field header prefix sock socket helper \
    provider method mode ref arn version format pattern regex error command cmd user username host port at time date";
/// These tokens are cursors and parts of a text.
const OPEN_TOKEN_KINDS: &str = "next page continuation cancellation unexpected invalid publickey key bos eos pad unk";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    /// A person may have chosen its value.
    Password,
    /// A program made its value.
    Token,
    /// It only might be a secret's, so the value must look random.
    Doubtful,
}

impl Name {
    pub fn of(name: &str) -> Option<Name> {
        let words = words(name);
        let (last, earlier) = words.split_last()?;
        let previous = earlier.last().map_or("", String::as_str);
        let is_capitals = !name.contains(|c: char| c.is_ascii_lowercase());
        match last.as_str() {
            "key" if is_in(SECRET_KEY_KINDS, previous) => Some(Name::Token),
            "key" if earlier.iter().any(|word| is_in(OPEN_KEY_KINDS, word)) => None,
            "key" => (is_capitals && !earlier.is_empty()).then_some(Name::Doubtful),
            "token" if is_in(OPEN_TOKEN_KINDS, previous) => None,
            _ if is_in(DESCRIBING_WORDS, last) => None,
            _ => of_word(last).or_else(|| {
                let is_telling = |word: &String| ends_with_one_of(PASSWORD_WORDS, word) || is_in(TOKEN_WORDS, word);
                let has_secret_key =
                    earlier.windows(2).any(|pair| is_in(SECRET_KEY_KINDS, &pair[0]) && pair[1] == "key");
                (earlier.iter().any(is_telling) || has_secret_key).then_some(Name::Doubtful)
            }),
        }
    }
}

fn of_word(word: &str) -> Option<Name> {
    if ends_with_one_of(PASSWORD_WORDS, word) || is_in(SHORT_PASSWORD_WORDS, word) {
        Some(Name::Password)
    } else if ends_with_one_of(TOKEN_WORDS, word) {
        Some(Name::Token)
    } else {
        is_in(SHORT_TOKEN_WORDS, word).then_some(Name::Doubtful)
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn ends_with_one_of(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| word.ends_with(listed))
}

/// The words of `dbPassword2` or `DB_PASSWORD_2`, in lower case and without numbers.
fn words(name: &str) -> Vec<String> {
    let in_one_word = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let words = name.as_bytes().chunk_by(in_one_word).filter(|word| word[0].is_ascii_alphabetic());
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}
