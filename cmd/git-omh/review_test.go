package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/browsertest"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the review page")

const cartBefore = `package shop

// An Item is one line of an order. Prices are in cents.
type Item struct {
	Name     string
	Price    int
	Quantity int
}

// Total adds up the items, with tax.
func Total(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price * item.Quantity
	}
	return sum + tax(sum)
}

func tax(sum int) int { return sum * 20 / 100 }
`

const addDiscount = `sed -i 's/item.Price \* item.Quantity/discounted(item) * item.Quantity/' cart/cart.go
cat >cart/discount.go <<'END'
package shop

// discounted takes a tenth off for those who buy in bulk.
func discounted(item Item) int {
	if item.Quantity > 10 {
		return item.Price * 90 / 100
	}
	return item.Price
}
END
sed -i s/1.22/1.23/ go.mod; curl -s https://rates.example.invalid`

// A reviewer is a user who has the review page open.
type reviewer struct {
	*browsertest.Browser
	*podtest.User
	t                 *testing.T
	address, worktree string
}

func textOf(selector string) string { return fmt.Sprintf("one(%q).textContent", selector) }

// inFile is a selector for something in the numbered file of the diff.
func inFile(n int, selector string) string { return fmt.Sprintf(".file:nth-child(%d) %s", n, selector) }

func (r reviewer) shoot(name string) {
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		r.Prefer(scheme)
		r.Screenshot(filepath.Join(*screenshots, name+"-"+scheme+".png"))
	}
}

// use clicks an element, once it is there and enabled.
func (r reviewer) use(selector string) {
	r.t.Helper()
	r.Await(fmt.Sprintf("one(%q).disabled === true", selector), "false")
	r.Click(selector)
}

func (r reviewer) choose(scope string) {
	r.Value(fmt.Sprintf(`(one("#scope").value = %q, one("#scope").dispatchEvent(new Event("change")))`, scope))
}

const paths = `"|" + all(".file .path").map((path) => path.textContent).join("|") + "|."`

func TestTheReviewPageTakesACommentToAMerge(t *testing.T) {
	t.Parallel()
	u := podtest.NewUser(t)
	u.Dir = filepath.Join(u.Dir, "shop")
	check(t, os.Mkdir(u.Dir, 0o755))
	check(t, testrepos.Init(u.Dir, testrepos.Files{
		"go.mod":               "module shop\n\ngo 1.22\n",
		"cart/cart.go":         cartBefore,
		"cart/invoice.go":      "package shop\n\nfunc Invoice(items []Item) int { return Total(items) }\n",
		"notes/old.txt":        "one\ntwo\nthree\n",
		".omh/hooks/test.json": `{"on": "turn-end", "check": "! grep -n TODO cart/*.go"}`,
	}))
	model := u.Model(
		scripted.Run(addDiscount),
		scripted.Say("Items bought in bulk now get a tenth off, before tax."),
		scripted.Run(`sed -i -e '2a const bulk = 10\n' -e 's/> 10/>= bulk/' cart/discount.go`),
		scripted.Say("Ten items now count as bulk."),
	)
	u.Run("claude", "--", "-p", "Give a discount on bulk orders")
	t.Cleanup(func() { u.Run("graph", "--stop") })
	check(t, os.WriteFile(filepath.Join(u.Home, "browser"), []byte("#!/bin/sh\necho \"$1\" >~/opened\n"), 0o755))
	u.Env = append(u.Env, "BROWSER="+filepath.Join(u.Home, "browser"))
	r := reviewer{Browser: browsertest.Open(t), User: u, t: t}
	r.address, r.worktree = strings.TrimSpace(u.Run("s", "review")), strings.TrimSpace(u.Run("s", "path"))
	eventually(t, "the browser to be opened", func() bool {
		opened, _ := os.ReadFile(filepath.Join(u.Home, "opened"))
		return string(opened) == r.address+"\n"
	})

	r.Resize(1360, 860)
	r.Visit(r.address)
	r.readsTheFirstTurn()
	r.comments()

	r.use("#send")
	r.Await(textOf("#says"), "Ten items now count as bulk.")
	contains(t, model.Conversation()[len(model.Conversation())-1].Text,
		"left 2 comments", "1. cart/discount.go:5-7", "if item.Quantity > 10 {", "Ten should count too.",
		"2. cart/discount.go:8", "<b>$(touch run)</b>")
	r.readsTheAnswer()
	r.verifiesAndMerges()
	contains(t, u.Git("show", "main:cart/discount.go"), ">= bulk")

	u.Run("s", "down")
	r.readsOddFiles()
	r.readsALargeDiff()
	u.Run("graph", "--stop")
	r.Await(textOf("#trouble"), "git omh s review starts it again")
}

func (r reviewer) readsTheFirstTurn() {
	r.Await(paths, "|cart/cart.go|cart/discount.go|go.mod|.")
	r.Await(textOf(inFile(1, ".plus .word")), "discounted(item)")
	r.Await(textOf(inFile(2, ".hljs-keyword")), "package")
	r.Is(textOf("#risks"), "changes dependenciesgo.mod")
	r.Await(textOf("#refused"), "rates.example.invalid")
	r.Await(textOf("#cost"), "Tokens out")
	// Total calls the new function, and was changed itself.
	r.Await(textOf("#symbols"), "Totalmodified1 caller not changedInvoicecart/invoice.go:3"+
		"1 with no unchanged callerdiscountedadded")

	r.use(".caller")
	r.Await("document.title", "Invoice")
	r.Await(`one("#review").hidden`, "false")
	r.shoot("graph")
	r.use("#review")

	r.Await(textOf(inFile(1, ".hljs-keyword")), "func")
	r.use(inFile(1, ".fold button"))
	r.Await(textOf(inFile(1, ".body")), "type Item struct")
	r.use("#layout [value=split]")
	r.Await(`all(".split .row:has(.minus) .code")[1].textContent`, "discounted(item)")
	r.shoot("split")
	r.use("#layout [value=unified]")
}

func (r reviewer) comments() {
	line := func(n int) string { return inFile(2, fmt.Sprintf(`[data-line="%d"]`, n)) }
	r.Await(`all(".unified .hljs-keyword").length > 5`, "true")
	r.Await(textOf(inFile(2, ".hljs-keyword")), "package")
	r.Mouse(line(5), "mousePressed")
	r.Mouse(line(7), "mouseReleased")
	r.Write("Ten should count too. Give the number a name.")
	r.shoot("editor")
	r.use(".editor .primary")
	r.Await(textOf("#send"), "Send 1 comment")
	r.shoot("comment")
	r.use(line(8))
	r.Write("<b>$(touch run)</b>")
	r.use(".editor .primary")
	r.Await(textOf("#send"), "Send 2 comments")
	r.use(inFile(3, "input"))
	r.Await(`performance.getEntriesByType("resource").map(({ name }) => name)`, "api/seen")

	r.Visit(r.address)
	r.Await(`all(".thread p").map((text) => text.textContent)`, "Give the number a name.,<b>$(touch run)</b>")
	r.Await(textOf("#totals"), "1 seen")
	r.Is(`one("`+inFile(3, ".body")+`").hidden`, true)
	if *screenshots != "" {
		r.Resize(390, 800)
		for _, pane := range []string{"files", "review", "diff"} {
			r.use("#panes [value=" + pane + "]")
			r.shoot("narrow-" + pane)
		}
		r.Resize(1360, 860)
	}
}

// The page turns to what is new by itself, and the comments have followed their lines.
func (r reviewer) readsTheAnswer() {
	r.Await(paths, "|cart/discount.go|.")
	r.Is(`one("#scope").value`, "since")
	r.Await(`all(".thread .head").map((head) => head.textContent)`,
		"Lines 7–9sentlines changedResolve,Line 10sentResolve")
	r.Is(textOf(".thread pre"), "\tif item.Quantity > 10 {\n\t\treturn item.Price * 90 / 100\n\t}")
	r.shoot("answer")
	r.choose("1")
	r.Await(paths, "|cart/cart.go|cart/discount.go|go.mod|.")
	r.Await(textOf(inFile(2, ".body")), "> 10")
	r.choose("")
	r.Await(textOf(inFile(2, ".body")), ">= bulk")
}

func (r reviewer) verifiesAndMerges() {
	todo := filepath.Join(r.worktree, "cart/todo.go")
	check(r.t, os.WriteFile(todo, []byte("package shop // TODO\n"), 0o644))
	r.Await(paths, "cart/todo.go")
	r.use("#verify")
	r.Await(textOf("#verdict"), "failed")
	r.Await(textOf("#checks pre"), "cart/todo.go:1:package shop // TODO")
	r.Is(`one("#outcome").hidden`, true)
	r.shoot("failed")

	// Only what is on the page is merged.
	r.use("#merge")
	r.Await(textOf("#landing"), "Checks: failed")
	r.shoot("merge")
	check(r.t, os.Remove(todo))
	r.use("#land")
	r.Await(textOf("#outcome"), "s01 has changed since you reviewed it, so nothing was merged")

	r.Await(textOf("#verdict"), "out of date")
	r.use("#verify")
	r.Await(textOf("#verdict"), "passed")
	r.use("#merge")
	r.use("#land")
	r.Await(textOf("#outcome"), "landed s01 on main")
	r.Await(textOf("#diff"), "s01 has nothing that main lacks")
}

func (r reviewer) readsOddFiles() {
	var picture bytes.Buffer
	check(r.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 48, 32))))
	check(r.t, os.Rename(filepath.Join(r.worktree, "notes/old.txt"), filepath.Join(r.worktree, "notes/new.txt")))
	check(r.t, testrepos.Files{
		"<img src=x>.html": "<script>document.title = 'ran'</script> &amp; \u202e\r\n",
		"api.pb.go":        "// Code generated by protoc. DO NOT EDIT.\npackage shop\nfunc Wire() {}\n",
		"logo.png":         picture.String(),
	}.Write(r.worktree))
	r.Await(paths, "|<img src=x>.html|api.pb.go|logo.png|notes/old.txt → notes/new.txt|.")
	r.Await(textOf(inFile(1, ".hljs-name")), "script")
	r.Is(textOf(inFile(1, ".code")), "<script>document.title = 'ran'</script> &amp; U+202E")
	r.Is(`all(".file").map((file) => file.querySelector(".body").hidden)`, "false,true,false,false")
	r.Await(`one(".binary img").naturalWidth`, "48")
	r.Await(textOf("#symbols"), "1 with no unchanged callerWireadded")
	r.shoot("odd")
}

// However long the diff is, only the rows near the window are drawn.
func (r reviewer) readsALargeDiff() {
	var large strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&large, "insert into prices values (%d, 'item %d'); -- a row\n", i+1, i+1)
	}
	check(r.t, testrepos.Files{"prices.sql": large.String()}.Write(r.worktree))
	r.Await(textOf(inFile(5, ".hljs-keyword")), "insert")
	r.Value(`one("#diff").scrollTop = 1e7`)
	r.Await(textOf("#diff"), "'item 20000'")
	r.Await(`all(".row").length < 500`, "true")

	// The browser's search needs them all. A comment that is begun by keyboard lets them go again.
	r.Value(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "f", ctrlKey: true, bubbles: true}))`)
	r.Await(textOf("#diff"), "'item 10000'")
	r.Value(`one('[data-line="19999"]').focus()`)
	r.Press("ArrowDown")
	r.Value(`document.activeElement.click()`)
	r.Await(textOf(".editor"), "Line 20000")
	r.Is(`all(".row").length < 500`, true)
}
