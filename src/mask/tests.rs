use super::*;
use crate::model::{Category, Step};

fn masker() -> Masker {
    let variables = [
        ("SHOP_API_KEY", "k3y-with \"quotes\"&more"),
        ("PGPASSWORD", "database-password"),
        ("DOOR_SECRET", "12345678"),
        ("SHORT_TOKEN", "admin"),
        ("TOKENIZERS_PARALLELISM", "parallelism"),
    ];
    let own = [regex::Regex::new(r"card (\d{16})").unwrap()];
    Masker::with_variables(&own, variables.into_iter().map(|(name, value)| (name.into(), value.into()))).unwrap()
}

fn masked(text: &str) -> String {
    let mut text = text.to_owned();
    masker().general().text(&mut text);
    text
}

#[test]
fn secrets_are_masked_in_every_spelling() {
    let token = format!("ghp_{}", "a1".repeat(18));
    let cases = [
        ("key k3y-with \"quotes\"&more.", "key [masked]."),
        (r#"{"k":"k3y-with \"quotes\"&more"}"#, r#"{"k":"[masked]"}"#),
        ("?k=k3y-with%20%22quotes%22%26more", "?k=[masked]"),
        ("postgres://shop:s3cr3t@db/shop", "postgres://shop:[masked]@db/shop"),
        ("  - Authorization: Bearer abc.def\n  - accept: */*", "  - Authorization: Bearer [masked]\n  - accept: */*"),
        (r#"{"cookie":"sid=1; theme=dark","a":1}"#, r#"{"cookie":"[masked]","a":1}"#),
        (r#"{"name":"Set-Cookie","value":"a=\"b\""}"#, r#"{"name":"Set-Cookie","value":"[masked]"}"#),
        ("/reset?token=0123456789&next=1", "/reset?token=[masked]&next=1"),
        (&format!("using {token}"), "using [masked]"),
        ("await page.getByLabel('Password').fill('abc');", "await page.getByLabel('Password').fill('[masked]');"),
        ("await page.fill('#pwd', \"abc\");", "await page.fill('#pwd', \"[masked]\");"),
        ("- textbox \"New password\" [active]: abc\n", "- textbox \"New password\" [active]: [masked]\n"),
        ("await login.passwordInput.fill('abc');", "await login.passwordInput.fill('[masked]');"),
        (r#"{"user":"ada","password":"hunter\"2222"}"#, r#"{"user":"ada","password":"[masked]"}"#),
        (r#"{"jsonData":"{\"access_token\":\"hunter22\"}"}"#, r#"{"jsonData":"{\"access_token\":\"[masked]\"}"}"#),
        (r#"{"name":"authToken","value":"hunter22"}"#, r#"{"name":"authToken","value":"[masked]"}"#),
        ("const password = 'hunter22';", "const password = '[masked]';"),
        ("{ password: \x1b[32m'hunter22'\x1b[39m }", "{ password: \x1b[32m'[masked]'\x1b[39m }"),
        ("password=hunter22&user=ada", "password=[masked]&user=ada"),
        (r#"{"time":1712345678901.5,"code":"12345678"}"#, r#"{"time":"[masked]","code":"[masked]"}"#),
        ("card 4242424242424242 declined", "card [masked] declined"),
        ("Received: \x1b[31mdatabase-\x1b[7mpassword\x1b[39m", "Received: [masked]"),
        ("Received: \x1b[31mdatabase-password\x1b[39m", "Received: \x1b[31m[masked]\x1b[39m"),
    ];
    for (text, expected) in cases {
        assert_eq!(masked(text), expected);
    }
}

#[test]
fn ordinary_words_are_left_alone() {
    for text in [
        "admin sets parallelism",
        "authorization: required",
        "Cookie: the banner is shown",
        "http://localhost:3000/users/@ada",
        "task-list-with-a-very-long-identifier-in-it",
        "await page.getByLabel('Shipping').fill('express');",
        r#"{"password":"Must be longer","token":"none"}"#,
        r#"["LABEL",{},"Password:"],[[1,22]],["INPUT",{"type":"password"}]"#,
        "- textbox \"Passenger\": Ada",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn a_typed_secret_is_masked_wherever_it_recurs_and_a_short_one_only_where_it_was_typed() {
    let step = |title: &str, subtitle: Option<&str>| Step {
        title: title.into(),
        subtitle: subtitle.map(Into::into),
        category: Category::Action,
        ..Step::default()
    };
    let mut detail = Detail {
        steps: vec![
            step("Fill \"root\"", Some("getByLabel('User')")),
            step("Fill \"root\" getByLabel('PIN')", None),
            step("Click", Some("locator('#password')")),
            step("Type \"correct horse\"", None),
        ],
        errors: vec![TestError {
            message: "root was refused: correct horse\n - fill(\"root\")".into(),
            ..TestError::default()
        }],
        ..Detail::default()
    };
    masker().with(&TypedSecrets::of(&detail)).detail(&mut detail);
    let titles: Vec<_> = detail.steps.iter().map(|step| step.title.as_str()).collect();
    assert_eq!(titles, ["Fill \"root\"", "Fill \"[masked]\" getByLabel('PIN')", "Click", "Type \"[masked]\""]);
    assert_eq!(detail.errors[0].message, "root was refused: [masked]\n - fill(\"[masked]\")");
}

#[test]
fn what_older_playwrights_typed_is_masked() {
    let (typed, expected): (Vec<_>, Vec<_>) = [
        ("locator.fill(correct horse)", "locator.fill([masked])"),
        ("locator.getByLabel('PIN').pressSequentially(1234)", "locator.getByLabel('PIN').pressSequentially([masked])"),
        ("locator.getByLabel('Name').type(Ada)", "locator.getByLabel('Name').type(Ada)"),
        ("page.type(#password, a, b)", "page.type(#password, [masked])"),
        ("locator.click(#password)", "locator.click(#password)"),
        ("keyboard.type(staple)", "keyboard.type([masked])"),
    ]
    .into_iter()
    .unzip();
    let step = |title: &str| Step { title: title.into(), category: Category::Action, ..Step::default() };
    let message = "toHaveValue\nReceived string: \"correct horse\"\n  - waiting for getByLabel('Password')\n    - unexpected value \"correct horse\"";
    let mut detail = Detail {
        steps: typed.into_iter().map(step).collect(),
        errors: vec![TestError { message: message.into(), ..TestError::default() }],
        ..Detail::default()
    };
    masker().with(&TypedSecrets::of(&detail)).detail(&mut detail);
    assert_eq!(detail.steps.iter().map(|step| step.title.as_str()).collect::<Vec<_>>(), expected);
    assert_eq!(detail.errors[0].message, message.replace("correct horse", MASK));
}

#[test]
fn a_variable_that_is_a_secrets_name_does_not_hide_that_secret() {
    let masker = Masker::with_variables(&[], [("PASSWORD".into(), "password".into())].into_iter()).unwrap();
    let mut text = r#"{"password":"hunter22"}"#.to_owned();
    masker.general().text(&mut text);
    assert_eq!(text, r#"{"password":"[masked]"}"#);
}
