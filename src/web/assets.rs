//! The page's files, which are part of the binary.

use std::borrow::Cow;

use actix_web::{HttpResponse, http::header, middleware::DefaultHeaders, web};
use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

/// xterm.js makes style elements of its own, so styles may be inline. Scripts may not.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; \
                      img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn safety_headers() -> DefaultHeaders {
    DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, POLICY))
        .add((header::X_FRAME_OPTIONS, "DENY"))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .add((header::REFERRER_POLICY, "no-referrer"))
        .add((header::CACHE_CONTROL, "no-cache"))
}

pub fn routes(app: &mut web::ServiceConfig) {
    app.route("/", web::get().to(async || file("index.html")))
        .route("/static/{path:.*}", web::get().to(async |path: web::Path<String>| file(&path)));
}

fn file(path: &str) -> HttpResponse {
    let edited = std::fs::read(format!("/work/main/static/{path}"))
        .ok()
        .filter(|_| cfg!(debug_assertions) && !path.contains("..")); // TEMPORARY
    match edited.map(Cow::Owned).or_else(|| FILES.get_file(path).map(|file| Cow::Borrowed(file.contents()))) {
        Some(bytes) => HttpResponse::Ok().content_type(mime_guess::from_path(path).first_or_text_plain()).body(bytes),
        None => HttpResponse::NotFound().finish(),
    }
}
