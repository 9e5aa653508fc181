package serve

import (
	"cmp"
	"context"
	"io/fs"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"qtr/locate"
	"qtr/serve/page"
)

// jsonBody is huma's form for a request or an answer that is only a body.
type jsonBody[T any] struct{ Body T }

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	routes := humago.New(mux, s.apiConfig())
	service := s.config.Service
	addWork(s, routes, "score", "Judge one patch alone", maxBody, service.Score)
	addWork(s, routes, "rank", "Order the candidates of one bug", maxBody, service.Rank)
	addWork(s, routes, "describe", "Say in words what a patch does", maxBody, service.Describe)
	addWork(s, routes, "locate", "Find the commits that fix an advisory in a registered repository", maxBody, service.Locate)
	addWork(s, routes, "candidates", "Find the candidates in files and folders", maxJobBody, service.Read)
	s.addJobRoutes(routes)
	s.addStatusRoutes(routes)

	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.HandleFunc("GET /{$}", pageFile)
	mux.HandleFunc("GET /page/{name}", pageFile)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { noRoute(mux, w, r) })
	return mux
}

func (s *Server) apiConfig() huma.Config {
	config := huma.DefaultConfig("qtr", s.config.Version)
	config.Info.Description = "Is this change the answer to that problem?"
	config.DocsPath, config.SchemasPath = "", "" // The documentation page would load from a CDN.
	config.CreateHooks = nil                     // They would add "$schema" to the command line's fields.
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Transformers = []huma.Transformer{trimProblem}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	if s.config.Token != "" {
		config.Security = []map[string][]string{{"token": {}}}
	}
	return config
}

// schemaName tells locate's Result and Reason from qa's.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == reflect.TypeFor[locate.Result]().PkgPath() {
		return "Locate" + t.Name()
	}
	return huma.DefaultSchemaNamer(t, hint)
}

// post describes an operation that takes a JSON body through the gate.
func (s *Server) post(id, path, summary string, maxBytes int64) huma.Operation {
	return huma.Operation{
		OperationID: id, Method: http.MethodPost, Path: path, Summary: summary,
		MaxBodyBytes: maxBytes, Middlewares: huma.Middlewares{s.gate.admit},
	}
}

// addWork offers a method of the service at /v1/NAME.
func addWork[In, Out any](s *Server, routes huma.API, name, summary string, maxBytes int64, work func(context.Context, *In) (*Out, error)) {
	huma.Register(routes, s.post(name, "/v1/"+name, summary, maxBytes), func(ctx context.Context, request *jsonBody[In]) (*jsonBody[*Out], error) {
		answer, err := inTurn(ctx, s.gate, work, &request.Body)
		return &jsonBody[*Out]{answer}, problem(err)
	})
}

func pageFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("name"), "index.html")
	if _, err := fs.Stat(page.Files, name); err != nil {
		writeProblem(w, http.StatusNotFound, "the page has no such file")
		return
	}
	http.ServeFileFS(w, r, page.Files, name)
}

// noRoute replaces the mux's own refusals, which are plain text.
func noRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); strings.HasPrefix(pattern, method) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		writeProblem(w, http.StatusNotFound, "there is no such path; /openapi.json lists them")
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeProblem(w, http.StatusMethodNotAllowed, "use "+strings.Join(allowed, " or "))
}

func schemaOf[T any](routes huma.API) *huma.Schema {
	return routes.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}
