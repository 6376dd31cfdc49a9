//! Paths from other machines, as text with `/`.

/// Whether an absolute path was written on Windows.
pub fn is_windows(path: &str) -> bool {
    path.starts_with("\\\\")
        || matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

pub fn with_slashes(path: &str) -> String {
    path.replace('\\', "/")
}

/// Makes an absolute `path` relative to the nearest of `roots`. Other paths stay as they are.
pub fn relative(path: &str, roots: &[String]) -> String {
    let path = path.strip_prefix("file://").unwrap_or(path);
    let path = if is_windows(path) { with_slashes(path) } else { path.to_owned() };
    let shared = |root: &str| root.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    match roots.iter().map(|root| (shared(root), root)).max() {
        Some((shared @ 2.., root)) => {
            let up = root.trim_end_matches('/').split('/').skip(shared).map(|_| "..");
            up.chain(path.split('/').skip(shared)).collect::<Vec<_>>().join("/")
        }
        _ => path,
    }
}

/// The way from the config's folder down to `root`, given the config's path relative to `root`.
pub fn test_folder(root: &str, config_file: &str) -> String {
    let levels = config_file.split('/').take_while(|part| *part == "..").count();
    let parts: Vec<&str> = root.split('/').collect();
    parts[parts.len().saturating_sub(levels)..].join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_relative_to_the_nearest_root() {
        let roots = ["/srv/shop/tests".to_owned(), "D:/a/shop/tests".to_owned()];
        assert_eq!(relative("/srv/shop/tests/cart.spec.ts", &roots), "cart.spec.ts");
        assert_eq!(relative("/srv/shop/pages/cart.ts", &roots), "../pages/cart.ts");
        assert_eq!(relative(r"D:\a\shop\tests\a\b.spec.ts", &roots), "a/b.spec.ts");
        assert_eq!(relative("/opt/other.js", &roots), "/opt/other.js");
        assert_eq!(test_folder("/srv/shop/e2e/tests", "../../playwright.config.ts"), "e2e/tests");
    }
}
