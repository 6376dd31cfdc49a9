//! The secrets that can be told by their shape or their surroundings.
//!
//! Patterns also run over JSON text, so a secret never takes in a quote, or half of an escape.

use itertools::Itertools;

use super::{SHORTEST_SECRET, spellings};

/// What marks a field as one for a secret, in its locator or label.
pub const SECRET_FIELD: &str = concat!(
    r"(?i:pass(?:word|wd|wort|code|phrase)|pwd|secret|token|api.?key|credential|contrase|kennwort|mot de passe|senha",
    r"|wachtwoord|(?:^|[^a-z])(?:pass|pw|pin|otp|totp|cvv|cvc)(?:[^a-z]|$))"
);

/// How the name of a property, a variable or a form's field ends if it holds a secret.
const SECRET_NAME: &str = r"(?i-u:password|passwd|passphrase|secret|token|api[_-]?key)";

const HEADER_VALUE: &str = r#"\\?["']?\s?[:=]\s?\\?["']?"#;

const TOKEN_SHAPES: [&str; 12] = [
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_[A-Za-z0-9_]{30,}",
    r"glpat-[A-Za-z0-9_-]{20,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)",
    r"AIza[A-Za-z0-9_-]{35}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"sk-(?:ant-|proj-)[A-Za-z0-9_-]{20,}",
    r"sk-[A-Za-z0-9]{32,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
];

/// One pattern for all, so that each text is searched once.
pub fn built_in(variables: impl Iterator<Item = (String, String)>) -> String {
    let values = variables.filter(|(name, value)| names_a_secret(name) && is_secret_value(value));
    let spelt = values.flat_map(|(_, value)| spellings(value.trim()));
    let mut patterns: Vec<String> =
        spelt.sorted_by_key(|value| std::cmp::Reverse(value.len())).map(|value| regex::escape(&value)).collect();
    let secret_header = "authorization|x-api-key|x-auth-token|x-access-token|x-csrf-token";
    let quoted = |quote: char| format!(r"\\?{quote}((?:[^{quote}\\\n]|\\[^{quote}\n])+)\\?{quote}");
    let literal = format!("(?:{}|{})", quoted('\''), quoted('"'));
    patterns.extend([
        // Headers, as logs and objects show them, then as traces and HAR files list them.
        format!(r#"(?i-u:{secret_header}){HEADER_VALUE}(?:(?i-u:bearer|basic|digest|token|negotiate|ntlm) ([^\s"'\\\x1b]{{4,}})|([A-Za-z0-9_.~+/=-]{{16,}}))"#),
        format!(r#"(?i-u:cookie){HEADER_VALUE}([A-Za-z0-9_.%-]+=[^\r\n"'\\\x1b]+)"#),
        format!(r#""name": ?"(?i-u:(?:proxy-)?(?:{secret_header})|(?:set-)?cookie)",\s*"value": ?"((?:[^"\\]|\\.)+)""#),
        r"(?-u:\b)Bearer ([A-Za-z0-9_.~+/-]{20,}=*)".into(),
        // Addresses and forms.
        r#"://[^\s/:@"'\\]*:([^\s/"'\\?#]+)@"#.into(),
        r#"(?:^|[?&#])(?i-u:(?:access_|refresh_|id_|auth_|private_)?token|api[_-]?key|password|(?:client_)?secret|sig|(?:x-amz-)?signature)=([^\s&#"'\\<>\x1b]{8,})"#.into(),
        // Source excerpts that type into such a field, and page snapshots that show one.
        format!(r#"(?:getBy[A-Za-z]+|locator)\([^()\n;]{{0,80}}{SECRET_FIELD}[^()\n;]{{0,80}}\)\s*\.(?:fill|type|pressSequentially)\({literal}"#),
        format!(r"{SECRET_NAME}[A-Za-z0-9_]*(?:\(\))?\.(?:fill|type|pressSequentially)\({literal}"),
        format!(r#"\.(?:fill|type)\(\\?["'][^(),\n]{{0,80}}{SECRET_FIELD}[^(),\n]{{0,80}}, ?{literal}"#),
        format!(r#"- textbox "[^"\n]{{0,80}}{SECRET_FIELD}[^"\n]{{0,80}}"?(?: \[[^\]\n]*\])*: ([^\n]+)"#),
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?:[A-Za-z0-9+/=\s]|\\[nr])+)".into(),
        format!(r"(?-u:\b)(?:{})", TOKEN_SHAPES.join("|")),
    ]);
    let named = [
        // Named values in JSON, in JSON that a string holds, in code and logs, and in a trace's lists.
        // With a space it is a sentence, and after `"Password:"` in JSON comes punctuation, which is no value.
        format!(r#"{SECRET_NAME}": ?"((?:[^\s"\\]|\\.){{8,}})""#),
        format!(
            r#"{SECRET_NAME}(?:\\+"|')? ?[:=] ?(?:(?:\x1b|\\u001b)\[32m)?(?:\\*"|')([^\s"'\\,:\]}}][^\s"'\\]{{7,}})\\*["']"#
        ),
        format!(r#""name": ?"[A-Za-z0-9_.-]*{SECRET_NAME}",\s*"value": ?"((?:[^"\\]|\\.){{8,}})""#),
    ];
    // They come first, or a variable whose value is `password` would hide the name that they look for.
    named.into_iter().chain(patterns).join("|")
}

/// `DB_PASSWORD` and `PGPASSWORD` do, `TOKENIZERS_PARALLELISM` does not.
fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase().replace('-', "_").replace("API_KEY", "APIKEY");
    let is_marker = |part: &str| {
        ["TOKEN", "SECRET", "PASSWORD", "APIKEY"]
            .iter()
            .any(|marker| part.trim_end_matches(|c: char| c == 'S' || c.is_ascii_digit()).ends_with(marker))
    };
    name.split('_').any(is_marker)
}

fn is_secret_value(value: &str) -> bool {
    value.trim().chars().count() >= SHORTEST_SECRET
}
