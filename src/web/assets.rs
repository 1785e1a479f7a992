//! The page's files, which are part of the binary.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::LazyLock,
};

use actix_web::{HttpResponse, http::header, middleware::DefaultHeaders, web};
use include_dir::{Dir, File, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

/// Changes with any file. It is part of each file's address, so a browser need never ask whether its copy is current.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    hash_files(&FILES, &mut hasher);
    format!("{:x}", hasher.finish())
});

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
    app.route("/", web::get().to(index)).route("/static/{version}/{path:.*}", web::get().to(file));
}

async fn index() -> HttpResponse {
    let page = include_str!("../../static/index.html").replace("\"/static/", &format!("\"/static/{}/", *VERSION));
    HttpResponse::Ok().content_type(header::ContentType::html()).body(page)
}

/// A tab that outlived an upgrade asks under an old version. It gets today's file, but not to keep.
async fn file(address: web::Path<(String, String)>) -> HttpResponse {
    let (version, path) = address.into_inner();
    let Some(bytes) = FILES.get_file(&path).map(File::contents) else {
        return HttpResponse::NotFound().finish();
    };
    let mut response = HttpResponse::Ok();
    if version == *VERSION {
        response.insert_header((header::CACHE_CONTROL, "max-age=31536000, immutable"));
    }
    response.content_type(mime_guess::from_path(path).first_or_text_plain()).body(bytes)
}

fn hash_files(folder: &Dir, hasher: &mut DefaultHasher) {
    folder.files().for_each(|file| (file.path(), file.contents()).hash(hasher));
    folder.dirs().for_each(|inner| hash_files(inner, hasher));
}
