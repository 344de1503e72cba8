//! What a request would do to the server.

use serde::{Deserialize, Serialize};

use super::fields::{Field, Fields};
use super::graphql::{self, Operation};
use super::names::{Context, Naming, is_file, is_identifier};
use crate::markup::Page;
use crate::party;
use crate::rules::{Rules, Term};

/// A request that is about to leave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub channel: Channel,
    /// In upper case; `SEND` for a message.
    pub method: String,
    /// Absolute.
    pub url: String,
    /// A line for each, as `name: value`.
    pub headers: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// `fetch` or `XMLHttpRequest`.
    #[default]
    Data,
    /// Nobody can read its answer.
    Beacon,
    /// A picture, a script or a frame.
    Resource,
    /// A form or a link that replaces this document.
    Navigation,
    /// A message on a WebSocket.
    Socket,
    /// Where it goes cannot be seen from here: a message to a worker, or a `fetch` that was taken before we came.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Opaque, but it names a search or a page of a list.
    Query,
    Opaque,
    Write,
    Measurement,
}

/// What a request says of itself.
#[derive(Clone, Copy, Debug)]
pub struct Intent {
    pub effect: Effect,
    /// As a write, it may yet be a read: only its method says otherwise, or only a word in a GET, or we cannot tell.
    pub is_doubtful: bool,
    pub is_own_site: bool,
    pub(super) names_reading: bool,
    pub stores_consent: bool,
    /// It is a write by its method, but the page made it by itself with only other numbers.
    pub(super) may_step: bool,
    /// The same for two requests that differ only in their stepping values.
    pub(super) shape: u32,
    /// The same where they differ in any number too.
    pub(super) outline: u32,
    /// The same for two requests that do the same thing, to whatever they do it.
    pub(super) operation: u32,
}

impl Request {
    /// Its address without the query, which may hold credentials.
    pub fn address(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> &str {
        let address = self.address();
        address.match_indices('/').nth(2).map_or(address, |(at, _)| &address[..at])
    }

    pub fn read(&self, page: &Page) -> Intent {
        let fields = self.fields();
        let method = self.meant_method(&fields);
        let is_get = matches!(&*method, "GET" | "HEAD" | "OPTIONS");
        let mut context = Context { rules: page.rules, is_get, pages: false };
        let paging: Vec<_> = fields.iter().filter(|field| context.is_paging(field)).collect();
        context.pages = paging.iter().any(|field| is_position(&field.value));
        let path = &self.address()[self.origin().len()..];
        let actions = self.actions(&fields, context);
        let by_action = actions.iter().map(|action| context.name(action)).max().unwrap_or_default();
        let by_path = if self.channel == Channel::Socket { Naming::Nothing } else { context.path(path, page.url) };
        let is_ordered = fields.iter().any(|field| context.is_order(field) || context.sets_state(field, path));
        let naming = if is_ordered { Naming::Change } else { by_action.max(by_path) };
        let names = actions.iter().copied().chain(self.address().split('/'));
        let named = names.fold(Term::default(), |all, name| all | context.terms(name));
        let alters = matches!(&*method, "DELETE" | "PATCH" | "PUT" | "MERGE");
        let is_own_site = party::is_own(&self.url, page.url);
        // A site's own content may well be about insights or metrics.
        let measures = naming == Naming::Measurement || !is_own_site && named.has(Term::MEASURE | Term::VENDOR);
        let may_be_pixel = matches!(self.channel, Channel::Resource | Channel::Beacon) && self.url.contains('?');

        let effect = match operation(&fields).filter(|_| !alters && by_path != Naming::Change) {
            Some(Operation::Mutation) => Effect::Write,
            Some(Operation::Query) => Effect::Read,
            None if by_action == Naming::Change => Effect::Write,
            None if is_get && is_file(path) && !(may_be_pixel && path.ends_with(".gif")) => Effect::Read,
            None if naming == Naming::Change => Effect::Write,
            None if is_get && measures && may_be_pixel => Effect::Measurement,
            None if is_get || self.is_heartbeat(named) => Effect::Read,
            None if method == "PUT" && naming == Naming::Reading && context.pages => Effect::Query,
            None if alters => Effect::Write,
            None if self.channel == Channel::Beacon => Effect::Measurement,
            None if naming == Naming::Reading || context.pages => Effect::Query,
            None if measures && self.channel == Channel::Data => Effect::Measurement,
            None => Effect::Opaque,
        };
        let keys = fields.iter().fold(Term::default(), |all, field| all | context.terms(&field.key));
        // A newsletter's form has a field for consent too.
        let may_be_settings = effect != Effect::Write || named.has(Term::SETTING);
        let may_be_read = if naming == Naming::Change { is_get } else { alters } && (is_get || !paging.is_empty());
        let shape = |any| if naming == Naming::Change { 0 } else { self.shape(&method, &fields, context, any) };
        let steps = path.split('/').filter(|step| !is_identifier(step));
        let outermost = fields.iter().filter(|field| field.parent.is_empty()).map(|field| &*field.key);
        Intent {
            effect,
            is_doubtful: may_be_read && self.channel == Channel::Data || self.channel == Channel::Hidden,
            is_own_site,
            stores_consent: named.has(Term::CONSENT) || may_be_settings && keys.has(Term::CONSENT),
            names_reading: naming == Naming::Reading,
            may_step: false,
            shape: shape(false),
            outline: shape(true),
            operation: hash([&*method, self.origin()].into_iter().chain(steps).chain(actions).chain(outermost)),
        }
    }

    pub(super) fn fields(&self) -> Vec<Field> {
        let mut fields = Fields::default();
        let query = self.url.split('#').next().and_then(|url| url.split_once('?'));
        // A socket's query was sent once, when it opened.
        if let Some((_, query)) = query.filter(|_| self.channel != Channel::Socket) {
            fields.add_query(query);
        }
        fields.add_body(&self.body);
        let mut fields = fields.0;
        let headers = self.headers.lines().filter_map(|line| line.split_once(':'));
        let is_telling = |name: &str| ["action", "method", "override", "handler"].iter().any(|end| name.ends_with(end));
        for (name, value) in headers.map(|(name, value)| (name.to_ascii_lowercase(), value.trim_ascii())) {
            fields.extend(is_telling(&name).then(|| Field { key: name, value: value.into(), parent: String::new() }));
        }
        fields
    }

    /// Forms and some proxies know only POST, so frameworks take the real method from a field or a header.
    fn meant_method(&self, fields: &[Field]) -> String {
        let overrides = |field: &&Field| {
            let is_header = field.key.starts_with("x-") && field.key.contains("method");
            (field.key == "_method" || is_header) && !field.value.is_empty()
        };
        let meant = fields.iter().find(overrides).map_or(&self.method, |field| &field.value).to_ascii_uppercase();
        // No server turns a DELETE into something else.
        if matches!(&*self.method, "GET" | "POST") { meant } else { self.method.clone() }
    }

    /// The values that name what is to be done. A message has no path, so its type or its bare words do that.
    fn actions<'a>(&self, fields: &'a [Field], context: Context) -> Vec<&'a str> {
        let is_message = self.channel == Channel::Socket;
        let names_message = |field: &Field| is_message && matches!(&*field.key, "" | "type" | "msg" | "name");
        // Every protocol subscribes to what it wants to hear.
        let listens = |value: &str| is_message && matches!(value, "subscribe" | "unsubscribe" | "join" | "phx_join");
        let actions = fields.iter().filter(|field| context.is_action(field) || names_message(field));
        let is_name = |value: &&str| !listens(value) && value.bytes().any(|byte| byte.is_ascii_alphabetic());
        actions.map(|field| field.value.as_str()).filter(is_name).filter(|value| !value.starts_with("http")).collect()
    }

    /// socket.io's is a single digit.
    fn is_heartbeat(&self, named: Term) -> bool {
        self.channel == Channel::Socket && (named.has(Term::HEARTBEAT) || matches!(&*self.body, "2" | "3"))
    }

    fn shape(&self, method: &str, fields: &[Field], context: Context, any_number_steps: bool) -> u32 {
        let is_rpc = fields.iter().any(|field| field.key == "jsonrpc");
        let steps = |field: &&Field| {
            let is_serial = field.key == "_" || is_rpc && field.key == "id" && field.parent.is_empty();
            let is_number = field.value.bytes().all(|byte| byte.is_ascii_digit());
            let is_known = context.is_paging(field) || context.terms(&field.key).has(Term::INCIDENTAL);
            is_known || is_serial || any_number_steps && is_number
        };
        let steady = fields.iter().filter(|field| !steps(field)).map(|field| hash([&*field.key, &field.value]));
        // A number in the path steps if it follows a word such as "page".
        let path: Vec<_> = self.address().split('/').collect();
        let place = path.windows(2).filter(|pair| !context.terms(pair[0]).has(Term::PAGING)).map(|pair| pair[1]);
        steady.fold(hash(place.chain([method])), u32::wrapping_add)
    }

    /// Whether it is plainly no more than a read, under any rules and on any page.
    pub fn is_plain_read(&self, rules: &Rules) -> bool {
        let effect = self.read(&Page { url: "", rules }).effect;
        // A preflight has the address of the request that it is for.
        matches!(effect, Effect::Read | Effect::Query)
            || self.method == "OPTIONS"
            || effect == Effect::Measurement && self.method == "GET"
    }
}

/// A page number, an offset or a cursor, rather than the name of a page.
fn is_position(value: &str) -> bool {
    const SHORTEST_CURSOR: usize = 8;
    let is_cursor = value.len() >= SHORTEST_CURSOR && value.bytes().any(|byte| byte.is_ascii_uppercase());
    !value.contains([' ', ':'])
        && !value.starts_with('/')
        && (is_cursor || value.bytes().any(|byte| byte.is_ascii_digit()))
}

/// The most that the request's GraphQL documents do. A batch has several.
fn operation(fields: &[Field]) -> Option<Operation> {
    let documents = || fields.iter().filter(|field| matches!(&*field.key, "query" | "") && field.parent != "variables");
    let chosen = fields.iter().find(|field| field.key == "operationName").filter(|_| documents().count() == 1);
    documents().filter_map(|field| graphql::operation(&field.value, chosen.map(|name| &*name.value))).max()
}

/// FNV-1a.
fn hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> u32 {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
