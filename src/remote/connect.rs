//! From the `remote` setting and the environment to an object store.
//!
//! Without credentials, `object_store` asks the machine's metadata service. That happens here only if the user opts in.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, ObjectStore, RetryConfig};

use crate::settings::{Cloud, Remote};

const OPT_IN: &str = "or set `instanceCredentials: true` to use this machine's own identity";

/// The environment's variables that have a value. A CI leaves the secrets that it withholds empty.
pub struct Variables(BTreeMap<String, String>);

impl Variables {
    pub fn of_process() -> Self {
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self(all.map(|(name, value)| (name, value.trim().to_owned())).filter(|(_, value)| !value.is_empty()).collect())
    }

    /// Those that are options of one cloud's client.
    fn options<Key: FromStr>(&self, prefix: &str) -> impl Iterator<Item = (Key, &String)> {
        let own = self.0.iter().filter(move |(name, _)| name.starts_with(prefix));
        own.filter_map(|(name, value)| Some((name.to_lowercase().parse().ok()?, value)))
    }

    /// Plain HTTP is allowed where the user names such an endpoint.
    fn client_options(&self, prefix: &str) -> ClientOptions {
        let is_plain = |(name, url): (&String, &String)| {
            name.starts_with(prefix)
                && (name.contains("ENDPOINT") || name.ends_with("BASE_URL"))
                && url.starts_with("http://")
        };
        ClientOptions::new()
            .with_allow_http(self.0.iter().any(is_plain))
            .with_connect_timeout(Duration::from_secs(5))
            .with_read_timeout(Duration::from_secs(60))
            .with_timeout(Duration::from_secs(600))
    }
}

/// Contacts nothing yet.
pub fn open(
    remote: &Remote,
    root: &Path,
    instance_credentials: bool,
    variables: &Variables,
) -> Result<Box<dyn ObjectStore>> {
    let (cloud, bucket, prefix) = match remote {
        Remote::Folder(folder) => return open_folder(&root.join(folder)),
        Remote::Bucket { cloud, name, prefix } => (cloud, name, prefix.as_str()),
    };
    let retry = RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(20), ..RetryConfig::default() };
    Ok(match cloud {
        Cloud::S3 => {
            let builder = s3(variables, instance_credentials)?.with_bucket_name(bucket).with_retry(retry);
            Box::new(PrefixStore::new(builder.build()?, prefix))
        }
        Cloud::Google => {
            let builder = google(variables, instance_credentials)?.with_bucket_name(bucket).with_retry(retry);
            Box::new(PrefixStore::new(builder.build()?, prefix))
        }
        Cloud::Azure => {
            let builder = azure(variables, instance_credentials)?.with_container_name(bucket).with_retry(retry);
            Box::new(PrefixStore::new(builder.build()?, prefix))
        }
    })
}

/// Its parent must be there, so that a share that is not mounted does not pass for an empty history.
fn open_folder(folder: &Path) -> Result<Box<dyn ObjectStore>> {
    match std::fs::create_dir(folder) {
        Err(error) if !folder.is_dir() => Err(error).with_context(|| format!("cannot create {}", folder.display())),
        _ => Ok(Box::new(LocalFileSystem::new_with_prefix(folder)?)),
    }
}

fn s3(variables: &Variables, instance_credentials: bool) -> Result<AmazonS3Builder> {
    use AmazonS3ConfigKey::{AccessKeyId, RoleArn, SecretAccessKey, WebIdentityTokenFile};
    let builder = AmazonS3Builder::new().with_client_options(variables.client_options("AWS_"));
    let builder = variables.options("AWS_").fold(builder, |builder, (key, value)| builder.with_config(key, value));
    let has = |keys: [AmazonS3ConfigKey; 2]| keys.iter().all(|key| builder.get_config_value(key).is_some());
    ensure!(
        has([AccessKeyId, SecretAccessKey]) || has([WebIdentityTokenFile, RoleArn]) || instance_credentials,
        "there are no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, {OPT_IN}"
    );
    Ok(builder)
}

fn google(variables: &Variables, instance_credentials: bool) -> Result<GoogleCloudStorageBuilder> {
    use GoogleConfigKey::{ApplicationCredentials, BearerToken, ServiceAccount, ServiceAccountKey};
    let builder = GoogleCloudStorageBuilder::new().with_client_options(variables.client_options("GOOGLE_"));
    let builder = variables.options("GOOGLE_").fold(builder, |builder, (key, value)| builder.with_config(key, value));
    let keys = [ApplicationCredentials, BearerToken, ServiceAccount, ServiceAccountKey];
    ensure!(
        keys.iter().any(|key| builder.get_config_value(key).is_some()) || instance_credentials,
        "there are no credentials: set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_BEARER_TOKEN, {OPT_IN}"
    );
    Ok(builder)
}

/// Names the kind of credential, which leaves the client no choice to fall back on.
fn azure(variables: &Variables, instance_credentials: bool) -> Result<MicrosoftAzureBuilder> {
    use AzureConfigKey::{
        AccessKey, AuthorityId, ClientId, ClientSecret, FederatedTokenFile, SasKey, Token, UseAzureCli,
    };
    let mut builder = MicrosoftAzureBuilder::new().with_client_options(variables.client_options("AZURE_"));
    // The names that Azure's own tools read.
    for (name, key) in [("AZURE_STORAGE_ACCOUNT", AzureConfigKey::AccountName), ("AZURE_STORAGE_KEY", AccessKey)] {
        if let Some(value) = variables.0.get(name) {
            builder = builder.with_config(key, value);
        }
    }
    let builder = variables.options("AZURE_").fold(builder, |builder, (key, value)| builder.with_config(key, value));
    let has = |keys: &[AzureConfigKey]| {
        keys.iter().all(|key| builder.get_config_value(key).is_some_and(|value| value != "false"))
    };
    let kinds: [(&str, &[AzureConfigKey]); 6] = [
        ("bearer_token", &[Token]),
        ("access_key", &[AccessKey]),
        ("workload_identity", &[ClientId, AuthorityId, FederatedTokenFile]),
        ("client_secret", &[ClientId, AuthorityId, ClientSecret]),
        ("sas_token", &[SasKey]),
        ("azure_cli", &[UseAzureCli]),
    ];
    match kinds.into_iter().find(|(_, keys)| has(keys)) {
        Some((kind, _)) => Ok(builder.with_credential_type(kind)),
        None if instance_credentials => Ok(builder),
        None => bail!("there are no credentials: set AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, {OPT_IN}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(variables: &[(&str, &str)]) -> Variables {
        Variables(variables.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect())
    }

    #[test]
    fn no_cloud_is_opened_without_whole_credentials() {
        let partial = set(&[
            ("AWS_ROLE_ARN", "role"),
            ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "/role"),
            ("AZURE_CLIENT_ID", "client"),
            ("AZURE_USE_AZURE_CLI", "false"),
            ("AZURE_CREDENTIAL_TYPE", "managed_identity"),
        ]);
        let refusals = [s3(&partial, false).err(), google(&partial, false).err(), azure(&partial, false).err()];
        assert!(refusals.into_iter().all(|refusal| refusal.unwrap().to_string().contains("instanceCredentials")));
    }

    #[test]
    fn the_credentials_that_are_given_are_the_ones_used() {
        let given = set(&[
            ("AZURE_STORAGE_KEY", "a2V5"),
            ("AZURE_CREDENTIAL_TYPE", "managed_identity"),
            ("GOOGLE_BEARER_TOKEN", "token"),
        ]);
        let kind = azure(&given, false).unwrap().get_config_value(&AzureConfigKey::CredentialType);
        assert_eq!(kind.as_deref(), Some("access_key"));
        assert!(google(&given, false).is_ok());
    }
}
