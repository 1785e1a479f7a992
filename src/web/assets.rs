//! The page's files, which are part of the binary.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use actix_web::{HttpRequest, HttpResponse, http::header, middleware::DefaultHeaders, web};
use include_dir::{Dir, File, include_dir};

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
    app.route("/", web::get().to(async |request: HttpRequest| file(&request, "index.html"))).route(
        "/static/{path:.*}",
        web::get().to(async |request: HttpRequest, path: web::Path<String>| file(&request, &path)),
    );
}

/// The tag lets a browser keep its compiled copy of xterm.js.
fn file(request: &HttpRequest, path: &str) -> HttpResponse {
    let Some(bytes) = FILES.get_file(path).map(File::contents) else {
        return HttpResponse::NotFound().finish();
    };
    let tag = format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes));
    if request.headers().get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return HttpResponse::NotModified().finish();
    }
    HttpResponse::Ok()
        .content_type(mime_guess::from_path(path).first_or_text_plain())
        .insert_header((header::ETAG, tag))
        .body(bytes)
}
