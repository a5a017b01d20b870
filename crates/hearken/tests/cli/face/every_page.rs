//! What has to hold on every page. The pages are found by following links, so a new one is covered.

use std::collections::BTreeMap;
use std::io::Read;
use std::net::TcpStream;

use testbed::{Answer, ModelServer, Site};

use super::*;

const MARKUP: &str = "<img src=x id=smuggled onerror=alert(1)>\"'</textarea>";

/// Something on every page, with markup in whatever the user or a model wrote.
fn furnished() -> Result<(ModelServer, Product)> {
    let notes = json!({"summary": MARKUP, "todos": [], "decisions": [], "facts": [], "entities": [],
        "relations": []});
    let server = ModelServer::start(move |_| Answer::text(&notes))?;
    let product = server.serve(hearken());
    product.json(&["projects", "add", "--key", "apollo", "--about", MARKUP])?;
    product.json(&[
        "session",
        "start",
        "--objective",
        MARKUP,
        "--person",
        "<b id=smuggled>Bo",
    ])?;
    let now = jiff::Timestamp::now().to_string();
    tell(
        &product,
        &now,
        &format!("{MEETING}\nBen: We've decided to call the ledger {MARKUP}."),
        &["--project", "apollo"],
    );
    product.json(&["tasks", "add", &format!("Pay {MARKUP} tomorrow")])?;
    product.json(&["memory", "add", MARKUP, "--project", "apollo"])?;
    product.json(&["ask", &format!("what is the ledger called {MARKUP}")])?;
    suggest(&product, &format!("Rotate {MARKUP}"))?;
    Ok((server, product))
}

/// The status and the whole answer. A stream is cut off after its head.
fn request(site: &Site, line: &str, headers: &[&str]) -> Result<(u16, String)> {
    let mut socket = TcpStream::connect(site.origin.trim_start_matches("http://"))?;
    write!(
        socket,
        "{line} HTTP/1.1\r\n{}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
        headers.join("\r\n")
    )?;
    let mut answer = Vec::new();
    socket
        .take(if line.contains("/live") { 12 } else { u64::MAX })
        .read_to_end(&mut answer)?;
    let answer = String::from_utf8_lossy(&answer).into_owned();
    Ok((answer[9..12].parse()?, answer))
}

/// The `Host` and `Cookie` of a browser that is signed in.
fn sign_in(site: &Site) -> Result<[String; 2]> {
    let host = site.origin.replace("http://", "Host: ");
    let (_, answer) = request(site, &format!("GET /?token={}", site.token), &[&host])?;
    let cookie = answer
        .lines()
        .find_map(|line| line.strip_prefix("set-cookie: "))
        .unwrap();
    assert_has(cookie, "HttpOnly; SameSite=Strict");
    Ok([
        host,
        format!("Cookie: {}", cookie.split(';').next().unwrap()),
    ])
}

/// One address of each shape that any page refers to, with whether it is a page itself.
fn crawl(site: &Site) -> Result<Vec<(String, bool)>> {
    let [host, cookie] = sign_in(site)?;
    let mut waiting = [
        "/",
        "/setup",
        "/nowhere",
        "/search?q=ledger",
        "/timeline/2",
        "/live",
        "/import",
        "/frame",
    ]
    .map(String::from)
    .to_vec();
    let mut found = BTreeMap::new();
    while let Some(address) = waiting.pop() {
        let shape = address.replace(|letter: char| letter.is_ascii_digit(), "");
        if found.contains_key(&shape) {
            continue;
        }
        let (status, answer) = request(site, &format!("GET {address}"), &[&host, &cookie])?;
        // A form's address need not be a page.
        assert!(
            status < 400
                || status == 405
                || ["/nowhere", "/world/edit"].contains(&address.as_str()),
            "{address}: {status}"
        );
        let is_page = answer.contains("<!DOCTYPE") && address != "/frame" && status != 400;
        for attribute in ["href=\"/", "action=\"/", "src=\"/", "source=\"/"]
            .iter()
            .filter(|_| is_page)
        {
            let values = answer
                .split(attribute)
                .skip(1)
                .filter_map(|rest| rest.split('"').next());
            waiting.extend(values.map(|value| format!("/{}", value.replace("&amp;", "&"))));
        }
        found.insert(shape, (address, is_page));
    }
    Ok(found.into_values().collect())
}

#[test]
fn every_route_needs_the_token_this_host_and_this_origin() -> Result<()> {
    let (_server, product) = furnished()?;
    let site = Site::of(&product)?;
    let ([host, cookie], origin) = (sign_in(&site)?, format!("Origin: {}", site.origin));
    let (stale, routes) = (cookie.replace(&site.token, &"0".repeat(48)), crawl(&site)?);
    assert!(routes.len() > 45, "{routes:?}");
    let cases: [(&[&str], u16); 7] = [
        (&[&host, &origin], 401),
        (&[&host, &origin, &stale], 401),
        (&["Host: rebound.example", &cookie], 403),
        (&["Host: rebound.example", &origin, &cookie], 403),
        (&[&host, "Origin: http://127.0.0.1:1", &cookie], 403),
        (&[&host, "Origin: null", &cookie], 403),
        (&[&host, "Sec-Fetch-Site: same-site", &cookie], 403),
    ];
    for (address, _) in routes {
        for (method, (headers, refusal)) in ["GET", "POST"]
            .into_iter()
            .flat_map(|method| cases.map(|case| (method, case)))
        {
            assert_eq!(
                request(&site, &format!("{method} {address}"), headers)?.0,
                refusal,
                "{method} {address} {headers:?}"
            );
        }
        assert_eq!(
            request(&site, &format!("POST {address}"), &[&host, &cookie])?.0,
            403
        );
    }
    let with_token = format!("GET /live?token={}", site.token);
    assert_eq!(
        request(&site, &with_token, &["Host: rebound.example"])?.0,
        403
    );
    assert_eq!(
        request(&site, &with_token, &[&host, "Origin: https://example.org"])?.0,
        403
    );
    assert_eq!(request(&site, &with_token, &[&host])?.0, 200);

    product.json(&["stop"])?;
    assert_ne!(Site::of(&product)?.token, site.token);
    Ok(())
}

/// Returns whether the markup is to be read on it.
fn inspect(browser: &Browser, address: &str, is_dark: bool) -> Result<bool> {
    browser.darken(is_dark)?;
    browser.resize(if is_dark { 1280 } else { 360 }, 800)?;
    browser.go(address)?;
    browser.wait_until("!document.querySelector('#graph-panel:empty')")?;
    assert_eq!(browser.violations()?, [""; 0], "{address}");
    let faults = "return [document.getElementById('smuggled') && 'markup',
        document.documentElement.scrollWidth > innerWidth && 'too wide',
        performance.getEntriesByType('resource').find(({ name }) => !name.startsWith(location.origin))?.name].filter(Boolean)";
    assert_eq!(browser.script(faults, &[])?, json!([]), "{address}");
    let errors = browser.errors()?;
    assert!(
        errors.is_empty() || address == "/nowhere",
        "{address}: {errors:?}"
    );
    Ok(browser.text("main")?.contains(MARKUP))
}

#[test]
fn every_page_is_accessible_fits_a_phone_and_shows_markup_as_text() -> Result<()> {
    let (_server, product) = furnished()?;
    let (browser, mut with_markup) = (Browser::open(&product)?, Vec::new());
    for (address, _) in crawl(&Site::of(&product)?)?
        .into_iter()
        .filter(|(_, is_page)| *is_page)
    {
        if inspect(&browser, &address, false)? & inspect(&browser, &address, true)? {
            with_markup.push(address);
        }
    }
    for address in [
        "/",
        "/tasks",
        "/review",
        "/timeline",
        "/timeline/2",
        "/projects",
        "/world?project=apollo",
        "/search",
        "/pipeline",
    ] {
        assert!(
            with_markup.contains(&address.into()),
            "{address} is not in {with_markup:?}"
        );
    }
    Ok(())
}

#[test]
fn every_empty_page_says_what_will_appear_there() -> Result<()> {
    let product = hearken();
    let browser = Browser::open(&product)?;
    for address in [
        "/",
        "/tasks",
        "/review",
        "/search",
        "/timeline",
        "/people",
        "/projects",
        "/world",
        "/pipeline",
        "/privacy",
    ] {
        inspect(&browser, address, false)?;
        assert!(browser.text(".empty p")?.len() > 20, "{address}");
    }
    Ok(())
}
