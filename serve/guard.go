package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// The page runs its own files only, and no other site may frame it.
const contentSecurityPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard turns away other sites' pages, and callers without the token.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case s.config.Token == "" && !isLoopbackHost(r.Host):
			// A site that points its own name at 127.0.0.1 (DNS rebinding) looks same-origin to the browser.
			writeProblem(w, http.StatusForbidden, "without a token, qtr answers only to localhost; set QTR_TOKEN to use another host name")
		case fromOtherOrigin(r):
			writeProblem(w, http.StatusForbidden, "pages of other origins may not call qtr")
		case s.config.Token != "" && !isPublic(r.URL.Path) && !hasToken(r, s.config.Token):
			header.Set("WWW-Authenticate", "Bearer")
			writeProblem(w, http.StatusUnauthorized, "send the server's token as 'Authorization: Bearer TOKEN'")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopbackHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func fromOtherOrigin(r *http.Request) bool {
	if r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document" {
		return false // Anyone may link to the page.
	}
	// The standard check lets GET pass, but here reading needs guarding too.
	asPost := *r
	asPost.Method = http.MethodPost
	return new(http.CrossOriginProtection).Check(&asPost) != nil
}

// isPublic tells whether a path holds nothing of the server's users.
func isPublic(path string) bool {
	switch path {
	case "/", "/healthz", "/readyz", "/openapi.json", "/openapi.yaml":
		return true
	}
	return strings.HasPrefix(path, "/page/") && strings.Count(path, "/") == 2
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Comparing digests hides the token's length too.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
