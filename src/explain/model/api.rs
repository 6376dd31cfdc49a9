//! The shapes of the two APIs: OpenAI's chat completions, which many servers speak, and Anthropic's messages.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::prompt::{Image, Prompt};
use super::provider::Provider;
use crate::explain::shelf::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    OpenAi,
    Anthropic,
}

/// A reply that arrived, and so was paid for, whether or not it is of use.
pub struct Answer {
    pub model: Option<String>,
    pub tokens: Option<Tokens>,
    pub text: Result<String, String>,
}

impl Api {
    /// People give the base address, with or without its version, or the whole endpoint.
    pub fn endpoint(self, mut url: Url) -> Url {
        let base = url.path().trim_end_matches('/');
        let path = match self {
            Self::OpenAi if base.is_empty() => "/v1/chat/completions".into(),
            Self::OpenAi => format!("{}/chat/completions", base.trim_end_matches("/chat/completions")),
            Self::Anthropic => format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1")),
        };
        url.set_path(&path);
        url
    }

    pub fn headers(self, provider: &Provider) -> Vec<(&str, String)> {
        let usual = if self == Self::OpenAi { "authorization" } else { "x-api-key" };
        let name = provider.key_header.as_deref().unwrap_or(usual);
        let scheme = if name.eq_ignore_ascii_case("authorization") { "Bearer " } else { "" };
        let key = provider.key.iter().map(|key| (name, format!("{scheme}{key}")));
        let version = ("anthropic-version", provider.api_version.as_deref().unwrap_or("2023-06-01").into());
        key.chain((self == Self::Anthropic).then_some(version)).collect()
    }

    /// It has no sampling fields, which newer models refuse.
    pub fn request(self, provider: &Provider, prompt: &Prompt) -> Value {
        let text = |text: &str| json!({ "type": "text", "text": text });
        let images = prompt.images.iter().flat_map(|image| [text(&image.caption), self.image(image)]);
        let user = json!({ "role": "user", "content": images.chain([text(&prompt.record)]).collect::<Vec<_>>() });
        let (mut request, token_field) = match self {
            Self::OpenAi => (
                json!({ "messages": [{ "role": "system", "content": prompt.instructions }, user] }),
                "max_completion_tokens",
            ),
            Self::Anthropic => (json!({ "system": prompt.instructions, "messages": [user] }), "max_tokens"),
        };
        request["model"] = provider.model.as_str().into();
        request[provider.token_field.as_deref().unwrap_or(token_field)] = provider.max_tokens.into();
        request
    }

    fn image(self, Image { media_type, bytes, .. }: &Image) -> Value {
        let data = BASE64_STANDARD.encode(bytes);
        match self {
            Self::OpenAi => {
                json!({ "type": "image_url", "image_url": { "url": format!("data:{media_type};base64,{data}") } })
            }
            Self::Anthropic => {
                json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": data } })
            }
        }
    }

    pub fn answer(self, response: &Value) -> Answer {
        let choice = &response["choices"][0];
        let (content, stop, counts) = match self {
            Self::OpenAi => {
                (&choice["message"]["content"], &choice["finish_reason"], ["prompt_tokens", "completion_tokens"])
            }
            Self::Anthropic => (&response["content"], &response["stop_reason"], ["input_tokens", "output_tokens"]),
        };
        let [input, output] = counts.map(|name| response["usage"][name].as_u64().map(|count| count as usize));
        let has_refused = choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
        let text = match if has_refused { Some("refusal") } else { stop.as_str() } {
            Some("stop" | "end_turn" | "stop_sequence" | "eos") => Ok(text_of(content)),
            Some("refusal" | "content_filter") => Err("it refused".into()),
            Some("length" | "max_tokens" | "model_context_window_exceeded") => {
                Err("its reply was cut off at the token limit (maxTokens)".into())
            }
            Some(other) => Err(format!("its reply ended for an unknown reason, {other}")),
            None => Err(error_message(response).unwrap_or("the answer is not a finished reply of this API").into()),
        };
        let tokens = input.zip(output).map(|(input, output)| Tokens { input, output });
        Answer { model: response["model"].as_str().map(Into::into), tokens, text }
    }
}

/// Text, or blocks of which only some are text.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}

pub fn error_message(response: &Value) -> Option<&str> {
    [&response["error"]["message"], &response["error"], &response["message"]].into_iter().find_map(Value::as_str)
}
