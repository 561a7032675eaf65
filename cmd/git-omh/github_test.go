package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/testrepos"
)

const githubToken = "dummy-token-for-github"

type object = map[string]any

// A standIn is GitHub's API for the repository acme/app, with its documented paging, errors and rate limit.
type standIn struct {
	mutex     sync.Mutex
	pulls     map[int]object
	remaining int
	// writes are the requests that changed something, or would have.
	writes  []string
	storage string
}

// githubCommands give a script the real gh, which reaches only the stand-in:
//
//	github           start it, and make the current repository's origin a bare one that goes by GitHub's URL
//	github pull N    print a pull request
//	github writes    print the requests that write
//	github exhaust   use up the rate limit
func githubCommands() commands {
	var started sync.Map
	return commands{"github": func(ts *testscript.TestScript, _ bool, args []string) {
		if len(args) == 0 {
			started.Store(ts, startGitHub(ts))
			return
		}
		value, _ := started.Load(ts)
		g := value.(*standIn)
		g.mutex.Lock()
		defer g.mutex.Unlock()
		switch args[0] {
		case "pull":
			number, _ := strconv.Atoi(args[1])
			pull := g.pulls[number]
			fmt.Fprintf(ts.Stdout(), "title: %v\nhead: %v\ndraft: %v\n%v\n", pull["title"], pull["label"], pull["draft"], pull["body"])
		case "writes":
			fmt.Fprint(ts.Stdout(), strings.Join(g.writes, "\n"))
		case "exhaust":
			g.remaining = 0
		}
	}}
}

func startGitHub(ts *testscript.TestScript) *standIn {
	g := &standIn{remaining: 5000, pulls: map[int]object{
		7: pullOf(7, "acme", "theirs", "THEIR-DESCRIPTION"),
		8: pullOf(8, "stranger", "patch", ""),
	}}
	server := httptest.NewServer(g.handler())
	ts.Defer(server.Close)
	storage := httptest.NewServer(g.handler())
	ts.Defer(storage.Close)
	g.storage = storage.URL

	dir, err := os.MkdirTemp("", "gh-") // a socket's path is short
	ts.Check(err)
	listener, err := net.Listen("unix", filepath.Join(dir, "api"))
	ts.Check(err)
	ts.Defer(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	go func() { _ = http.Serve(listener, g.handler()) }()
	ts.Check(testrepos.Files{"config.yml": "version: \"1\"\nhttp_unix_socket: " + dir + "/api\n"}.Write(dir))
	ts.Setenv("GH_CONFIG_DIR", dir)
	ts.Setenv("GH_TOKEN", githubToken)
	ts.Setenv("GITHUB_API_URL", server.URL)

	hub := filepath.Join(ts.Getenv("WORK"), "hub")
	for _, args := range [][]string{
		{"clone", "-q", "--bare", ".", hub + "/acme/app.git"},
		{"config", "url." + hub + "/.insteadOf", "https://github.com/"},
		{"remote", "add", "origin", "https://github.com/acme/app.git"},
	} {
		ts.Check(ts.Exec("git", args...))
	}
	return g
}

func pullOf(number int, owner, branch, body string) object {
	return object{
		"number": number, "state": "open", "title": "Their title", "body": body, "label": owner + ":" + branch,
		"html_url": fmt.Sprint("https://github.com/acme/app/pull/", number),
		"head":     object{"ref": branch, "sha": "c0ffee", "repo": object{"full_name": owner + "/app"}},
		"base":     object{"ref": "main", "repo": object{"full_name": "acme/app"}},
	}
}

func answerJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func answerError(w http.ResponseWriter, status int, message string, reasons ...object) {
	failure := object{"message": message, "documentation_url": "https://docs.github.com/rest"}
	if reasons != nil {
		failure["errors"] = reasons
	}
	answerJSON(w, status, failure)
}

func (g *standIn) handler() http.Handler {
	const repo = "/repos/acme/app"
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { answerError(w, 404, "Not Found") })
	mux.HandleFunc("GET "+repo+"/pulls", g.listPulls)
	mux.HandleFunc("POST "+repo+"/pulls", g.createPull)
	mux.HandleFunc(repo+"/pulls/{number}", g.onePull)
	mux.HandleFunc("POST /graphql", g.graphQL)
	mux.HandleFunc("GET "+repo+"/issues/7", func(w http.ResponseWriter, _ *http.Request) {
		answerJSON(w, 200, object{"number": 7, "pull_request": object{}})
	})
	mux.HandleFunc("GET "+repo+"/issues/12", func(w http.ResponseWriter, _ *http.Request) {
		body := "It crashes.\r\n<!-- HIDDEN\u202e -->"
		answerJSON(w, 200, object{"number": 12, "title": "The parser crashes", "body": body, "user": object{"login": "reporter"}})
	})
	mux.HandleFunc("GET "+repo+"/issues/12/comments", func(w http.ResponseWriter, r *http.Request) {
		answerJSON(w, 200, pageOf(w, r, 101, func(i int) object { return object{"body": fmt.Sprint("COMMENT-", i), "user": nil} }))
	})
	mux.HandleFunc("GET "+repo+"/commits/c0ffee/check-runs", func(w http.ResponseWriter, r *http.Request) {
		answerJSON(w, 200, object{"total_count": 103, "check_runs": pageOf(w, r, 103, checkRun)})
	})
	mux.HandleFunc("GET "+repo+"/commits/c0ffee/status", func(w http.ResponseWriter, _ *http.Request) {
		answerJSON(w, 200, object{"statuses": []object{{"state": "error", "context": "coverage", "description": "FELL"}}})
	})
	mux.HandleFunc("GET "+repo+"/actions/jobs/{id}/logs", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") != "101" {
			answerError(w, 410, "Gone")
			return
		}
		http.Redirect(w, r, g.storage+"/signed/log", http.StatusFound)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		if r.Method != http.MethodGet && r.URL.Path != "/graphql" {
			g.writes = append(g.writes, r.Method+" "+r.URL.Path)
		}
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		w.Header().Set("X-Ratelimit-Remaining", fmt.Sprint(max(g.remaining-1, 0)))
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		switch {
		case r.URL.Path == "/signed/log":
			serveLog(w, token)
		case token != githubToken:
			answerError(w, 401, "Bad credentials")
		case g.remaining == 0:
			answerError(w, 403, "API rate limit exceeded for user ID 1.")
		default:
			g.remaining--
			mux.ServeHTTP(w, r)
		}
	})
}

// pageOf serves 30 of a list's items, or per_page of them up to 100, and links to the next page.
func pageOf(w http.ResponseWriter, r *http.Request, total int, item func(number int) object) []object {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	if page*size < total {
		query.Set("page", fmt.Sprint(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<https://api.github.com%s?%s>; rel="next"`, r.URL.Path, query.Encode()))
	}
	items := []object{}
	for i := (page - 1) * size; i < min(page*size, total); i++ {
		items = append(items, item(i+1))
	}
	return items
}

func checkRun(id int) object {
	run := object{"id": id, "name": fmt.Sprint("job-", id), "conclusion": "success", "app": object{"slug": "github-actions"}}
	if id > 100 {
		run["conclusion"], run["output"] = "failure", object{"summary": fmt.Sprint("SUMMARY-", id)}
	}
	if id == 103 {
		run["app"] = object{"slug": "another-service"}
	}
	return run
}

func serveLog(w http.ResponseWriter, token string) {
	if token != "" {
		http.Error(w, "a signed address takes no token", http.StatusBadRequest)
		return
	}
	lines := slices.Concat([]string{"LOG-START"}, slices.Repeat([]string{"noise"}, 200),
		[]string{"\x1b[31mLOG-FAILURE\x1b[0m", "##[error]Process completed with exit code 1.", "LOG-CLEANUP"})
	for _, line := range lines {
		fmt.Fprintln(w, "2026-01-02T03:04:05.0000000Z", line)
	}
}

func (g *standIn) listPulls(w http.ResponseWriter, r *http.Request) {
	found := []object{}
	for _, pull := range g.pulls {
		if pull["label"] == r.URL.Query().Get("head") {
			found = append(found, pull)
		}
	}
	answerJSON(w, 200, found)
}

func (g *standIn) createPull(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	if asked.Base != "main" || asked.Title == "" || len(asked.Title) > 256 {
		answerError(w, 422, "Validation Failed",
			object{"resource": "PullRequest", "code": "custom", "message": "title is too long (maximum is 256 characters)"})
		return
	}
	owner, branch, _ := strings.Cut(asked.Head, ":")
	number := 20 + len(g.pulls)
	g.pulls[number] = pullOf(number, owner, branch, asked.Body)
	maps.Copy(g.pulls[number], object{"title": asked.Title, "draft": asked.Draft})
	answerJSON(w, 201, g.pulls[number])
}

func (g *standIn) onePull(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	pull := g.pulls[number]
	if pull == nil {
		answerError(w, 404, "Not Found")
		return
	}
	if r.Method == http.MethodPatch {
		_ = json.NewDecoder(r.Body).Decode(&pull)
	}
	answerJSON(w, 200, pull)
}

// graphQL has 101 review threads, of which the first and the last are open, and one issue.
func (g *standIn) graphQL(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Query     string
		Variables struct{ EndCursor string }
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &call)
	if strings.Contains(string(body), "mutation") {
		g.writes = append(g.writes, "a mutation")
	}
	if !strings.Contains(call.Query, "reviewThreads") {
		issue := object{"__typename": "Issue", "number": 12, "title": "The parser crashes"}
		answerJSON(w, 200, object{"data": object{"repository": object{"hasIssuesEnabled": true, "issue": issue}}})
		return
	}
	after, _ := strconv.Atoi(call.Variables.EndCursor)
	var threads []object
	for i := after + 1; i <= min(after+100, 101); i++ {
		comment := object{"body": fmt.Sprint("THREAD-", i, "\nsecond line"), "user": object{"login": "reviewer"}}
		threads = append(threads, object{"isResolved": i != 1 && i != 101, "path": "a.txt", "line": i,
			"comments": object{"totalCount": 1, "nodes": []object{comment}}})
	}
	answerJSON(w, 200, object{"data": object{"repository": object{"pullRequest": object{
		"reviewThreads": object{"nodes": threads, "pageInfo": object{"hasNextPage": after == 0, "endCursor": "100"}},
		"latestOpinionatedReviews": object{"nodes": []object{
			{"state": "CHANGES_REQUESTED", "body": "NEEDS-TESTS"}, {"state": "APPROVED", "body": "LOOKS-FINE"},
		}},
	}}}})
}

func TestForges(t *testing.T) {
	all := podCommands()
	maps.Copy(all, githubCommands())
	runScripts(t, "forges", all)
}
