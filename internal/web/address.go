package web

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// SameOrigin reports whether two addresses share scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// ParseURL parses an http or https address, less any slash at its end.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("not an address that starts with http:// or https://")
	}
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	return parsed, nil
}

// WithoutLogin returns an http or https address without the user and password that it may carry, and any other text as it is.
func WithoutLogin(address string) string {
	if parsed, err := ParseURL(address); err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	return address
}
