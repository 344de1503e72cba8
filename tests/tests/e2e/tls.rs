//! An HTTPS server with a certificate that nobody trusts unless told to.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::response::Html;
use axum::serve::Listener;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::server::TlsStream;

/// Answers every request with its HTTP version.
pub struct SecureSite {
    pub url: String,
    folder: TempDir,
    _runtime: Runtime,
}

impl SecureSite {
    pub fn new() -> Self {
        let app = Router::new().fallback(async |request: Request| Html(format!("<p>{:?}", request.version())));
        Self::serving(|listener| async { _ = axum::serve(listener, app).await })
    }

    /// Passes each connection on to a plain server instead.
    pub fn in_front_of(server: SocketAddr) -> Self {
        Self::serving(move |mut listener| async move {
            loop {
                let (mut near, _) = listener.accept().await;
                let mut far = TcpStream::connect(server).await.unwrap();
                tokio::spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
            }
        })
    }

    #[expect(deprecated, reason = "the build has only one crypto provider")]
    fn serving<F: Future<Output = ()> + Send + 'static>(serve: impl FnOnce(Secure) -> F) -> Self {
        let folder = TempDir::new().unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        // Two certificates of one name could not both be trusted.
        let subject = ["-subj", &format!("/CN={}", folder.path().file_name().unwrap().display())];
        let made = Command::new("openssl").args(request.split_whitespace()).args(subject).current_dir(&folder).output();
        assert!(made.expect("openssl, which scripts/test installs").status.success());
        let certificate = CertificateDer::from_pem_file(folder.path().join("cert.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.path().join("key.pem")).unwrap();
        let mut config =
            ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key).unwrap();
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];

        let runtime = Runtime::new().unwrap();
        let tcp = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://{}/", tcp.local_addr().unwrap());
        runtime.spawn(serve(Secure(tcp, Arc::new(config).into())));
        Self { url, folder, _runtime: runtime }
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }
}

struct Secure(TcpListener, TlsAcceptor);

impl Listener for Secure {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.0).await;
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// OpenSSL's own server, with one cipher that Chrome has and rustls lacks.
pub struct OldServer {
    pub url: String,
    child: Child,
    _folder: TempDir,
}

impl OldServer {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let openssl = |args: &str| {
            Command::new("openssl").args(args.split(' ')).current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap()
        };
        openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=old -keyout key.pem -out server.pem").wait().unwrap();
        let mut child = openssl("s_server -www -accept 127.0.0.1:0 -key key.pem -tls1_2 -cipher ECDHE-RSA-AES128-SHA");
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(format!("https://{}/", line.strip_prefix("ACCEPT ")?))).unwrap();
        Self { url, child, _folder: folder }
    }
}

impl Drop for OldServer {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
