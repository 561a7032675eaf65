package graphpage_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/browsertest"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
	"github.com/git-omh/git-omh/internal/ui/graphpage"
)

// large has 93 modules. The smallest is the entry point, cli uses 28 of
// the areas' parts, and each of those uses notice, which has 425 symbols.
func large() string {
	var text, imports strings.Builder
	text.WriteString(`-- go.mod --
module large
-- cmd/tool/main.go --
package main
import "large/internal/cli"
func main() { cli.Run() }
-- internal/notice/escape.go --
package notice
func Escape() {}
`)
	for i := range 424 {
		fmt.Fprintf(&text, "func filler%03d() {}\n", i)
	}
	for i := range 90 {
		module := fmt.Sprintf("internal/area%d/part%d", i%9, i)
		fmt.Fprintf(&text, "-- %s/part.go --\npackage part%d\nimport \"large/internal/notice\"\n", module, i)
		text.WriteString("func Work() { notice.Escape() }\nfunc Rest() {}\n")
		if i < 28 {
			fmt.Fprintf(&imports, "import \"large/%s\"\n", module)
		}
	}
	return text.String() + "-- internal/cli/cli.go --\npackage cli\n" + imports.String() + "func Run() {}\n"
}

// A visit is a browser on the large project, whose server a test can hold up or cut off.
type visit struct {
	*browsertest.Browser
	t       *testing.T
	address string
	// interfere, if set, runs before each answer with data.
	interfere *atomic.Pointer[func()]
}

// reach waits for the view with this title, and for the page to be at rest.
func (v visit) reach(title string) {
	v.t.Helper()
	v.Await("`<${one('#status').textContent}${document.body.ariaBusy ?? ''}${document.title} ·`", "<"+title+" ·")
}

func (v visit) open(address, title string) {
	v.t.Helper()
	v.Visit(address)
	v.reach(title)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serveLarge(t *testing.T, interfere *atomic.Pointer[func()]) string {
	t.Helper()
	places := graphtest.New(t, large())
	must(t, graph.Index(t.Context(), places))
	must(t, graph.Refresh(t.Context(), places))
	graphtest.Write(t, places.Project, "internal/area3/part3/shell.go", "package part3\nfunc fromAShell() {}\n")
	sessions := []graphpage.Session{
		{Name: "edited", Overlay: places.Overlay, CatchUp: func() error { return graph.Refresh(t.Context(), places) }},
		{Name: "stuck", Overlay: t.TempDir(), CatchUp: func() error { return errors.New("no Podman") }},
	}
	handler := graphpage.Handler(graphpage.Repository{
		Name: "large", Shared: places.Shared,
		Sessions: func() ([]graphpage.Session, error) { return sessions, nil },
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if do := interfere.Load(); do != nil && strings.HasPrefix(r.URL.Path, "/api/") {
			(*do)()
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/#"
}

func TestThePageInChromium(t *testing.T) {
	podtest.Slow(t, "needs Chromium")
	v := visit{interfere: new(atomic.Pointer[func()])}
	v.address, v.Browser = serveLarge(t, v.interfere), browsertest.Open(t)
	for _, c := range []struct {
		name  string
		check func(visit)
	}{
		{"an edit outside a turn is listed", visit.editsOutsideATurn},
		{"names stay text", visit.namesStayText},
		{"the map reads at any size", visit.mapReads},
		{"a picked module has all its relations", visit.pickedModule},
		{"the keyboard and search reach everything", visit.keyboardAndSearch},
		{"a long list goes on, and Back returns to it", visit.longListAndBack},
		{"a narrow window has the tabs", visit.narrowWindow},
		{"waits and failures are explained", visit.waitsAndFailures},
	} {
		t.Run(c.name, func(t *testing.T) {
			v.t, v.Browser = t, v.For(t)
			v.Resize(1280, 800)
			c.check(v)
		})
	}
}

const (
	panelText = `one("#panel").textContent`
	cardNames = `all(".card b").map((name) => name.textContent).sort().join(" ")`
)

func (v visit) editsOutsideATurn() {
	v.open(v.address+"session=edited", "Changes · edited · large")
	v.Await(`one("#changes").textContent`, "fromAShell")
	v.Is(`one(".card.changed").textContent`, "internal/92 modules · 2 changes")
	v.open(v.address+"session=stuck", "Changes")
	v.Await(panelText, "The latest edits are missing: no Podman")
}

func (v visit) namesStayText() {
	address := serve(v.t).URL + "/#"
	for _, c := range []struct{ fragment, title, want string }{
		{"", "Overview", "2 modules · 2 files · 5 symbols"},
		{"q=bold", "Search for bold", `Odd."<b>bold</b>"`},
		{"file=cart/cart.js&index=1", "total", "Callers · 1mainfunctionapp/main.js:2Callees · 1tax"},
		{"session=sale", "Changes", "discountaddedapp/<i>new.js:1"},
		{"session=damaged", "Nothing to show", "tree.json"},
	} {
		v.open(address+c.fragment, c.title)
		v.Await(panelText, c.want)
	}
}

// readable checks that no label is small, that no card covers another or
// is off to the side, and that each arrow ends on a card.
func (v visit) readable() {
	v.t.Helper()
	v.Is(`all("#canvas :is(b, small, a)").every((node) => parseFloat(getComputedStyle(node).fontSize) >= 12)`, true)
	v.Is(`all(".card").map((card) => card.getBoundingClientRect()).every((a, _, boxes) =>
		a.left >= 0 && a.right <= one("#canvas").getBoundingClientRect().right &&
		boxes.every((b) => a === b || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top))`, true)
	v.Await(`all(".head").map((head) => head.getBoundingClientRect()).every((head) =>
		all(".card").map((card) => card.getBoundingClientRect()).some((card) =>
			Math.abs(card.top - head.bottom) < 1 && card.left < head.left && head.right < card.right))`, "true")
}

func (v visit) mapReads() {
	for _, width := range []int{1280, 360} {
		v.Resize(width, 800)
		v.open(v.address, "Overview")
		v.Is(`all(".card").map((card) => card.textContent).join("|")`, "cmd/tool1 symbol · entry|internal/92 modules")
		v.Is(`all(".board g").length`, 1)
		v.Click(".card.folder")
		v.reach("internal/")
		v.Is(cardNames, "area0/ area1/ area2/ area3/ area4/ area5/ area6/ area7/ area8/ cli notice")
		v.Is(`all("#modules .row").length`, 92)
		v.readable()
		v.Click(`.card[title="internal/area4"]`)
		v.reach("internal/area4/")
		v.Is(`all(".card").length`, 10)
		v.readable()
		v.Click("#trail a")
		v.reach("Overview")
	}
}

func (v visit) pickedModule() {
	v.open(v.address+"folder=internal", "internal/")
	v.Click(`.card[title="internal/cli"]`)
	v.reach("internal/cli")
	v.Mouse(`.card[title="internal/notice"]`, "mouseMoved")
	v.Mouse("#legend", "mouseMoved")
	v.Is(`all("#uses .row").length`, 28)
	v.Is(`all("#users .row .name").map((name) => name.textContent)`, "cmd/tool")
	v.Is(`one(".card.centre b").textContent`, "cli")
	v.Is(`all(".roles .used").reduce((sum, role) => sum + Number(role.textContent.split(" ")[1]), 0)`, 28)
	v.Is(`all(".strip.user .chip").map((chip) => chip.textContent)`, "cmd/tool")
	v.Is(`getComputedStyle(one(".strip.user h2")).color === getComputedStyle(one(".board g.used")).color`, false)

	v.open(v.address+"folder=internal/area0", "internal/area0/")
	v.Is(`all(".chip").map((chip) => chip.textContent)`, "internal/cli,internal/notice")
}

func (v visit) keyboardAndSearch() {
	v.open(v.address, "Overview")
	for range 10 {
		if v.Value("document.activeElement.title") != "internal" {
			v.Press("Tab")
		}
	}
	v.Press("Enter")
	v.reach("internal/")
	v.Is("document.activeElement.title", "internal/cli")
	v.Press("Enter")
	v.reach("internal/cli")

	for _, c := range [][2]string{
		{"notice.Escape", "Escape"},
		{"escape.go", "internal/notice/escape.go"},
		{"area8/part89", "internal/area8/part89"},
		{"escape.go:3", "filler000"},
	} {
		v.Press("/")
		v.Write(c[0])
		v.Press("Enter")
		v.reach(c[1])
	}
	v.Press("/")
	v.Write("filler01")
	v.reach("Search for filler01")
	for _, key := range []string{"ArrowDown", "ArrowDown", "Enter"} {
		v.Press(key)
	}
	v.reach("filler011")
}

func (v visit) longListAndBack() {
	const scrolled = `one("#panel").scrollTop + scrollY`
	for _, width := range []int{1280, 400} {
		v.Resize(width, 800)
		v.open(v.address+"q=filler", "Search for filler")
		v.Is(`one(".more").textContent`, "Show 200 more of 224")
		v.Click(".more")
		v.Await(`one(".more").textContent`, "Show the last 24")
		v.Click(".more")
		v.Await(`all("#symbols .row").length`, "424")
		v.Is(`one(".more")`, "null")

		const row = `#symbols .row:nth-of-type(301)`
		v.Mouse(row, "mouseMoved")
		before := v.Value(scrolled)
		v.Is(scrolled+" > 5000", true)
		v.Click(row)
		v.reach("filler300")
		v.Is(scrolled, 0)
		v.Value("history.back()")
		v.reach("Search for filler")
		v.Is(scrolled, before)
		v.Is(`document.activeElement === one("`+row+`")`, true)
	}
}

func (v visit) narrowWindow() {
	v.Resize(320, 640)
	v.open(v.address, "Overview")
	v.Is("document.documentElement.scrollWidth <= innerWidth", true)
	v.Is(`one("#sessions").clientWidth > 250`, true)
	v.Click(`#sessions a[href="#session=edited"]`)
	v.reach("Changes · edited")
}

func (v visit) waitsAndFailures() {
	v.open(v.address+"module=gone/notice", "There is no module gone/notice")
	v.Click("#similar .row")
	v.reach("internal/notice")
	v.open(v.address+"session=gone", "Nothing to show")
	v.Await(panelText, "it may have been removed")

	release := make(chan struct{})
	defer close(release)
	defer v.interfere.Store(nil)
	v.interfere.Store(new(func() { <-release }))
	v.Click("#home")
	v.Await(`one("#status").textContent + getComputedStyle(one("#status")).opacity`, "Loading…1")

	v.interfere.Store(new(func() { panic(http.ErrAbortHandler) }))
	v.Value(`location.hash = "folder=internal"`)
	v.Await(panelText, "Run git omh graph in the repository")
	v.interfere.Store(nil)
	v.Click(".again")
	v.Await("document.title", "internal/")
}
