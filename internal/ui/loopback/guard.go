package loopback

import (
	"net"
	"net/http"
	"strings"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Guard keeps other web sites away from a handler, and the handler's pages away from other sites.
func Guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "this page answers only to 127.0.0.1 and localhost", http.StatusForbidden)
		case origins.Check(r) != nil:
			http.Error(w, "only the page itself may act", http.StatusForbidden)
		// No form can send this type, and no other site's script without leave, which it never gets.
		case acts(r) && r.Header.Get("Content-Type") != "application/json":
			http.Error(w, "a request that acts must be application/json", http.StatusUnsupportedMediaType)
		default:
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
			w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "no-referrer")
			w.Header().Set("Cache-Control", "no-store")
			next.ServeHTTP(w, r)
		}
	})
}

func acts(r *http.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// isLoopback keeps out a web site that points its own name at this machine.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "127.0.0.1" || strings.EqualFold(host, "localhost")
}
