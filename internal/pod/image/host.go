package image

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// CABundle returns the absolute path of the certificates that the host trusts, or "" if it has no such file.
func CABundle() string {
	for _, path := range []string{
		os.Getenv("SSL_CERT_FILE"),
		"/etc/ssl/certs/ca-certificates.crt",                // Debian, Ubuntu, Arch
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora
		"/etc/ssl/ca-bundle.pem",                            // openSUSE
		"/etc/ssl/cert.pem",                                 // Alpine, macOS
	} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if path, err = filepath.Abs(path); err == nil {
				return path
			}
		}
	}
	return ""
}

// ProxyEnv returns the host's proxy variables, each in both cases, as programs differ in which they read.
func ProxyEnv() map[string]string {
	env := map[string]string{}
	for _, lower := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		upper := strings.ToUpper(lower)
		if value := cmp.Or(os.Getenv(lower), os.Getenv(upper)); value != "" {
			env[lower], env[upper] = value, value
		}
	}
	return env
}
