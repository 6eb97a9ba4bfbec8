package network

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"

	"metalready/probes/base/lists"
)

// trusting adds a CA file or folder. Settings that name none, such as "false", are
// ignored: TLS checks are never turned off.
func (r Route) trusting(path string) Route {
	if path == "" {
		return r
	}
	files := []string{absolute(path)}
	entries, _ := os.ReadDir(files[0])
	for _, entry := range entries {
		files = append(files, filepath.Join(files[0], entry.Name()))
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !isFile(file) })
	r.CAFiles = lists.AppendNew(slices.Clone(r.CAFiles), files...)
	return r
}

// presenting adds a client certificate, whose key may be in the same file.
func (r Route) presenting(cert, key setting) (Route, error) {
	if cert.text == "" {
		return r, nil
	}
	r.clientCertFile = absolute(cert.text)
	pair, err := tls.LoadX509KeyPair(r.clientCertFile, absolute(firstSet(key, cert).text))
	if err != nil {
		return r, mistake(cert.place, "the client certificate cannot be loaded: "+err.Error())
	}
	r.clientCerts = []tls.Certificate{pair}
	return r, nil
}

// joinCertificates gives each certificate in the files once.
func joinCertificates(files []string) (bundle []byte) {
	seen := map[string]bool{}
	for _, file := range files {
		data, _ := os.ReadFile(file) // if it was needed, the handshake's error says so
		for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
				seen[string(block.Bytes)], bundle = true, append(bundle, pem.EncodeToMemory(block)...)
			}
		}
	}
	return bundle
}

func (r Route) tlsConfig() *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(joinCertificates(r.CAFiles))
	return &tls.Config{RootCAs: roots, Certificates: r.clientCerts}
}

// certificateVariables gives a child one file in dir that has every CA. uv trusts nothing besides
// that file, so it has the public roots too. Without CA files, the child uses the system's roots.
func (r Route) certificateVariables(dir string) ([]string, error) {
	env := []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "UV_SYSTEM_CERTS=true"}
	if r.clientCertFile != "" {
		env = append(env, "SSL_CLIENT_CERT="+r.clientCertFile, "PIP_CLIENT_CERT="+r.clientCertFile)
	}
	if len(r.CAFiles) == 0 {
		return env, nil
	}
	bundle := filepath.Join(dir, "certificates.pem")
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO"} {
		env = append(env, name+"="+bundle)
	}
	return env, os.WriteFile(bundle, joinCertificates(append([]string{r.publicRoots}, r.CAFiles...)), 0o644)
}
