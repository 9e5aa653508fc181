package advisory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"qtr/internal/cache"
	"qtr/internal/progress"
	"qtr/internal/web"
)

// ErrNotFound reports an id that no service knows.
var ErrNotFound = errors.New("no such advisory")

const (
	fetched cache.Store = "advisories"
	// cacheFormat changes when a record would be read differently.
	cacheFormat = "2"
	// Records gain versions and references after publication, so a cached one is asked for again after this long.
	freshFor = 7 * 24 * time.Hour
)

// A Client fetches advisories by id and caches them. It is safe for concurrent use.
type Client struct {
	// OSV and NVD are the services' base URLs. An empty one is not asked.
	OSV, NVD string
	// NVDKey goes to NVD alone.
	NVDKey string
	// Refresh asks the services even if the cache has the advisory.
	Refresh bool
	Web     web.Client
}

// NewClient returns a client for $QTR_OSV_URL and $QTR_NVD_URL, or else the public services, with $NVD_API_KEY.
func NewClient(getenv func(string) string) *Client {
	return &Client{
		OSV:    cmp.Or(getenv("QTR_OSV_URL"), "https://api.osv.dev"),
		NVD:    cmp.Or(getenv("QTR_NVD_URL"), "https://services.nvd.nist.gov"),
		NVDKey: getenv("NVD_API_KEY"),
	}
}

type cached struct {
	Advisory *Advisory
	Fetched  time.Time
}

// Fetch asks OSV for an id and, if it is a CVE that OSV cannot give, NVD. While neither answers, an old copy serves.
func (c *Client) Fetch(ctx context.Context, id string) (*Advisory, error) {
	if !IsID(id) {
		return nil, fmt.Errorf("%q is not a CVE, GHSA or OSV id", id)
	}
	id = CanonicalID(id)
	key := cache.Key(cacheFormat, c.OSV, c.NVD, id)
	var old cached
	if c.Refresh || !fetched.GetJSON(key, &old) {
		old = cached{}
	}
	if old.Advisory != nil && time.Since(old.Fetched) < freshFor {
		return old.Advisory, nil
	}
	a, err := c.fromOSV(ctx, id)
	if err != nil && ctx.Err() == nil && c.NVD != "" && strings.HasPrefix(id, "CVE-") {
		osvErr := err
		if a, err = c.fromNVD(ctx, id); errors.Is(err, ErrNotFound) {
			err = osvErr
		}
	}
	if err != nil {
		if old.Advisory != nil && ctx.Err() == nil {
			progress.Printf(ctx, "using %s as fetched on %s: %v", id, old.Fetched.Format(time.DateOnly), err)
			return old.Advisory, nil
		}
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	fetched.PutJSON(key, cached{a, time.Now()})
	return a, nil
}

// CanonicalID spells an id as OSV, which minds case, knows it. Any other name stays as it is.
func CanonicalID(id string) string {
	if !IsID(id) {
		return id
	}
	database, rest, _ := strings.Cut(id, "-")
	if strings.EqualFold(database, "GHSA") {
		return "GHSA-" + strings.ToLower(rest)
	}
	if database == strings.ToLower(database) || strings.EqualFold(database, "CVE") {
		database = strings.ToUpper(database)
	}
	return database + "-" + rest
}

func (c *Client) fromOSV(ctx context.Context, id string) (*Advisory, error) {
	if c.OSV == "" {
		return nil, ErrNotFound
	}
	get := func(id string) (*Advisory, error) {
		return c.get(ctx, id, strings.TrimRight(c.OSV, "/")+"/v1/vulns/"+url.PathEscape(id), nil)
	}
	a, err := get(id)
	var refusal *web.StatusError
	if !errors.As(err, &refusal) || refusal.Code != http.StatusNotFound {
		return a, err
	}
	// OSV may hold the flaw under another id, which it then names in its message.
	for word := range strings.FieldsFuncSeq(string(refusal.Body), func(r rune) bool { return strings.ContainsRune(" \n,.\"", r) }) {
		if word != id && IsID(word) {
			if a, err = get(word); err == nil {
				a.ID, a.Aliases = id, append(a.Aliases, a.ID)
				return a.tidy(), nil
			}
			break
		}
	}
	return nil, ErrNotFound
}

func (c *Client) fromNVD(ctx context.Context, id string) (*Advisory, error) {
	header := http.Header{}
	if c.NVDKey != "" {
		header.Set("apiKey", c.NVDKey)
	}
	a, err := c.get(ctx, id, strings.TrimRight(c.NVD, "/")+"/rest/json/cves/2.0?cveId="+url.QueryEscape(id), header)
	var refusal *web.StatusError
	switch {
	case errors.As(err, &refusal) && refusal.Header.Get("message") != "":
		return nil, fmt.Errorf("NVD refused: %s; check NVD_API_KEY", refusal.Header.Get("message"))
	case web.Status(err) == http.StatusForbidden:
		return nil, fmt.Errorf("%w; NVD allows 5 requests in 30 seconds, so wait or set NVD_API_KEY", err)
	}
	return a, err
}

func (c *Client) get(ctx context.Context, id, address string, header http.Header) (*Advisory, error) {
	data, err := c.Web.Get(ctx, address, header)
	if err != nil {
		return nil, err
	}
	found, err := Decode(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the service's answer is no advisory: %w", err)
	case len(found) == 0 || found[0].Description == "":
		return nil, ErrNotFound
	case !strings.EqualFold(found[0].ID, id):
		return nil, fmt.Errorf("the service answered with %q instead", found[0].ID)
	}
	return found[0], nil
}
