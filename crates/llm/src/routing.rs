//! From a role to the model that will do it.
//!
//! Unless the user has named a provider, only a model on this machine will do.

use std::collections::HashMap;
use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use models::network::Ledger;
use parking_lot::Mutex;
use protocol::{LlmOptions, Provider, Role, Route};
use serde::Serialize;

use crate::breaker::{Breaker, Outcome};
use crate::feed::{Feed, Stop};
use crate::http::{Exchange, Http};
use crate::ollama::{self, Installed, RECOMMENDED, Shown};
use crate::window::Window;
use crate::{Error, Meter, Model, program};

/// What a role comes to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    /// Never `Auto`.
    pub provider: Provider,
    pub address: String,
    /// Empty for a program's own default.
    pub model: String,
    /// Whether prompts stay on this machine, as far as can be known.
    pub local: bool,
    /// The tokens that a prompt and its reply may fill.
    pub context: u32,
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = Some(self.model.as_str()).filter(|model| !model.is_empty());
        let place = if self.local { "on" } else { "not on" };
        let (model, provider) = (model.unwrap_or("the default model"), self.provider);
        write!(f, "{model} through {provider}, {place} this machine")
    }
}

/// One for the whole process: it remembers which routes are failing.
pub struct Llm {
    http: Arc<Http>,
    pub(crate) ledger: Arc<dyn Ledger>,
    pub(crate) meter: Arc<dyn Meter>,
    /// The routes that have failed lately, each with its last error.
    troubled: Mutex<HashMap<Route, (Breaker, Error)>>,
    /// What Ollama has said of its models, by their digests.
    pub(crate) shown: Mutex<HashMap<String, Shown>>,
}

impl Llm {
    pub fn new(ledger: Arc<dyn Ledger>, meter: Arc<dyn Meter>) -> Self {
        Self {
            http: Arc::new(Http::new(ledger.clone())),
            ledger,
            meter,
            troubled: Mutex::default(),
            shown: Mutex::default(),
        }
    }

    /// Asks Ollama for its models, and any other provider nothing. The result is for one piece of
    /// work, since models come and go.
    pub fn model(&self, options: &LlmOptions, role: Role) -> Result<Model<'_>, Error> {
        let route = options.route(role).ok_or(Error::Off(role))?;
        check(role, route)?;
        if let Some((breaker, error)) = self.troubled.lock().get(route)
            && let Some(wait) = breaker.wait(Instant::now())
        {
            return Err(error.clone().lasting(wait));
        }
        let found = self.find(role, route)?;
        if route.provider == Provider::Auto && found.forwarded_to.is_some() {
            return Err(Error::Setup(format!(
                "Ollama sends {}'s prompts to a hosted service; set {role}.provider to ollama to \
                 allow that",
                found.name
            )));
        }
        let wanted = route.context.unwrap_or(Window::usual(route.provider).0);
        let about = Description {
            provider: match route.provider {
                Provider::Auto => Provider::Ollama,
                named => named,
            },
            address: route.address.clone(),
            model: found.name.clone(),
            local: route.is_loopback() && found.forwarded_to.is_none(),
            context: wanted.min(found.context.unwrap_or(u32::MAX)),
        };
        Ok(Model {
            llm: self,
            role,
            route: route.clone(),
            about,
            found,
            daily_tokens: options.daily_tokens,
            stop: &|| false,
        })
    }

    pub fn describe(&self, options: &LlmOptions, role: Role) -> Result<Description, Error> {
        Ok(self.model(options, role)?.about)
    }

    /// The models of the first role's Ollama that has one.
    pub fn installed(&self, options: &LlmOptions) -> Result<Vec<Installed>, Error> {
        let (role, route) = first_ollama(options)?;
        ollama::list(self, route).map_err(|fault| fault.explain(role, route))
    }

    /// Has that Ollama download a model. `progress` is told the bytes so far and the bytes known
    /// of, and may call it off.
    pub fn pull(
        &self,
        options: &LlmOptions,
        model: &str,
        progress: &mut dyn FnMut(u64, u64) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (role, route) = first_ollama(options)?;
        ollama::pull(self, route, model, progress).map_err(|fault| fault.explain(role, route))
    }

    /// Gives every route a fresh start, for when the user may have mended something.
    pub fn forget_failures(&self) {
        self.troubled.lock().clear();
    }

    fn find(&self, role: Role, route: &Route) -> Result<Installed, Error> {
        let name = route.model.clone().unwrap_or_default();
        // Ollama may also be behind another provider's name.
        let forwarded_to = ollama::forwarded_by_name(&name);
        if !route.provider.is_ollama() || forwarded_to.is_some() {
            return Ok(Installed {
                name,
                forwarded_to,
                ..Installed::default()
            });
        }
        let models = ollama::list(self, route).map_err(|fault| fault.explain(role, route))?;
        if name.is_empty() {
            return ollama::choose(models, role).ok_or(Error::Unavailable(format!(
                "Ollama has no local model for the {role} role; run `ollama pull {RECOMMENDED}`"
            )));
        }
        let names = [name.clone(), format!("{name}:latest")];
        let is_named =
            |model: &Installed| names.iter().any(|n| n.eq_ignore_ascii_case(&model.name));
        models
            .into_iter()
            .find(is_named)
            .ok_or(Error::Setup(format!(
                "Ollama has no model {name}; run `ollama pull {name}`, or change {role}.model"
            )))
    }

    pub(crate) fn fetch<'a>(
        &self,
        exchange: Exchange,
        timeout: Duration,
        stop: Stop<'a>,
    ) -> Feed<'a> {
        let http = self.http.clone();
        Feed::start(timeout, stop, move || http.send(exchange))
    }

    pub(crate) fn admit(&self, route: &Route) -> Result<(), Error> {
        let (mut troubled, now) = (self.troubled.lock(), Instant::now());
        let Some((breaker, error)) = troubled.get_mut(route) else {
            return Ok(());
        };
        if breaker.admit(now) {
            return Ok(());
        }
        Err(error.clone().lasting(breaker.wait(now).unwrap_or_default()))
    }

    /// Returns how long the route now rests, if it does.
    pub(crate) fn record(
        &self,
        route: &Route,
        outcome: Outcome,
        error: Option<&Error>,
    ) -> Option<Duration> {
        let (mut troubled, now) = (self.troubled.lock(), Instant::now());
        let failed = !matches!(outcome, Outcome::Answered | Outcome::Unknown);
        if let Some(error) = error.filter(|_| failed) {
            let breaker = troubled.get(route).map(|entry| entry.0).unwrap_or_default();
            troubled.insert(route.clone(), (breaker, error.clone()));
        }
        let (breaker, _) = troubled.get_mut(route)?;
        breaker.record(outcome, now);
        let wait = breaker.wait(now);
        if outcome == Outcome::Answered && wait.is_none() {
            troubled.remove(route);
        }
        wait
    }
}

/// Finds what is wrong with the settings, before anything is sent.
fn check(role: Role, route: &Route) -> Result<(), Error> {
    let (provider, address) = (route.provider, &route.address);
    let trouble = if provider.is_program() {
        let path = Path::new(address);
        let present = path.is_absolute() && path.is_file();
        return present.then_some(()).ok_or(program::missing(provider));
    } else if provider == Provider::Auto && !route.is_loopback() {
        format!("{address} is not this machine; set {role}.provider to allow sending text there")
    } else if address.is_empty() {
        format!("the {role} role's server has no address; set {role}.url")
    } else if route.model.is_none() && !provider.is_ollama() {
        format!("{provider} needs a model's name; set {role}.model")
    } else if let Some(variable) = provider.key_variable()
        && route.key.is_none()
        && provider.usual_address() == Some(address)
    {
        format!("{provider} needs a key; put it in the keychain or in {variable}")
    } else {
        return Ok(());
    };
    Err(Error::Setup(trouble))
}

fn first_ollama(options: &LlmOptions) -> Result<(Role, &Route), Error> {
    if options.is_off() {
        return Err(Error::Off(Role::Fast));
    }
    let mut routes = Role::ALL
        .into_iter()
        .filter_map(|role| Some((role, options.route(role)?)));
    let found = routes.find(|(_, route)| route.provider.is_ollama());
    let none = || Error::Unavailable("no role uses Ollama; set one's provider to auto".into());
    let (role, route) = found.ok_or_else(none)?;
    check(role, route).map(|()| (role, route))
}
