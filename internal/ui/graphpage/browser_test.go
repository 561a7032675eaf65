package graphpage_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A browser is one tab of Chromium, driven over the DevTools protocol on a pair of pipes.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *os.File
	replies *bufio.Reader
	tab     string
	sent    int
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	theirIn, in, err := os.Pipe()
	must(t, err)
	out, theirOut, err := os.Pipe()
	must(t, err)
	home := t.TempDir()
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--remote-debugging-pipe", "--user-data-dir="+home)
	if os.Getuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	// Every process of Chromium's holds its standard error, so Wait outlasts the last that writes to home.
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirIn, theirOut}, new(strings.Builder), 10*time.Second
	must(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		in.Close() // Chromium ends with its pipe
		_ = cmd.Wait()
		out.Close()
	})

	b := &browser{t: t, in: in, out: out, replies: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", `{"url": "about:blank"}`, &tab)
	b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, tab.TargetID), &tab)
	b.tab = tab.SessionID
	b.call("Runtime.enable", "{}", nil)
	b.call("Log.enable", "{}", nil)
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`, nil)
	return b
}

func quoted(text string) string {
	content, _ := json.Marshal(text)
	return string(content)
}

// call fails the test on a script's error, and on anything that the page's policy stops.
func (b *browser) call(method, parameters string, result any) {
	b.t.Helper()
	b.sent++
	const request = `{"id": %d, "sessionId": %q, "method": %q, "params": %s}` + "\x00"
	_, err := fmt.Fprintf(b.in, request, b.sent, b.tab, method, parameters)
	must(b.t, err)
	must(b.t, b.out.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		text, err := b.replies.ReadString(0)
		must(b.t, err)
		var reply struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		must(b.t, json.Unmarshal([]byte(text[:len(text)-1]), &reply))
		switch {
		case reply.Error != nil, reply.Method == "Runtime.exceptionThrown",
			reply.Method == "Log.entryAdded" && strings.Contains(text, "Content Security Policy"):
			b.t.Fatalf("%s: %s", method, text)
		case reply.ID == b.sent && result != nil:
			must(b.t, json.Unmarshal(reply.Result, result))
			return
		case reply.ID == b.sent:
			return
		}
	}
}

// value evaluates an expression, in which one and all find elements, and returns it as text.
func (b *browser) value(expression string) string {
	b.t.Helper()
	const script = `{
		const one = (selector) => document.querySelector(selector);
		const all = (selector) => [...document.querySelectorAll(selector)];
		try { String(%s) } catch (error) { String(error) }
	}`
	var reply struct{ Result struct{ Value string } }
	b.call("Runtime.evaluate", `{"expression": `+quoted(fmt.Sprintf(script, expression))+`}`, &reply)
	return reply.Result.Value
}

// await waits until an expression has a value that holds want.
func (b *browser) await(expression, want string) {
	b.t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for got := b.value(expression); !strings.Contains(got, want); got = b.value(expression) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %.2000q, which lacks %q", expression, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// is checks an expression now.
func (b *browser) is(expression string, want any) {
	b.t.Helper()
	if got := b.value(expression); got != fmt.Sprint(want) {
		b.t.Errorf("%s is %.2000q, want %v", expression, got, want)
	}
}

// reach waits for the view with this title, and for the page to be at rest.
func (b *browser) reach(title string) {
	b.t.Helper()
	b.await("`<${one('#status').textContent}${document.body.ariaBusy ?? ''}${document.title} ·`", "<"+title+" ·")
}

func (b *browser) visit(address, title string) {
	b.t.Helper()
	b.call("Page.navigate", `{"url": "about:blank"}`, nil)
	b.call("Page.navigate", `{"url": `+quoted(address)+`}`, nil)
	b.reach(title)
}

func (b *browser) resize(width, height int) {
	b.t.Helper()
	const metrics = `{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(metrics, width, height), nil)
}

// mouse scrolls to the first element that a selector finds, and raises events in its middle.
func (b *browser) mouse(selector string, events ...string) {
	b.t.Helper()
	point := b.value("((node) => { node.scrollIntoView({block: 'nearest'}); const box = node.getBoundingClientRect();" +
		"return `\"x\": ${box.x + box.width / 2}, \"y\": ${box.y + box.height / 2}` })(one(" + quoted(selector) + "))")
	if !strings.HasPrefix(point, `"x"`) {
		b.t.Fatalf("%s: %s", selector, point)
	}
	for _, event := range events {
		const parameters = `{"type": %q, "button": "left", "clickCount": 1, %s}`
		b.call("Input.dispatchMouseEvent", fmt.Sprintf(parameters, event, point), nil)
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.mouse(selector, "mousePressed", "mouseReleased")
}

func (b *browser) press(key string) {
	b.t.Helper()
	code := map[string]int{"Tab": 9, "Enter": 13, "ArrowDown": 40, "/": 191}[key]
	for _, event := range []string{"keyDown", "keyUp"} {
		const parameters = `{"type": %q, "key": %q, "windowsVirtualKeyCode": %d}`
		b.call("Input.dispatchKeyEvent", fmt.Sprintf(parameters, event, key, code), nil)
	}
}

func (b *browser) write(text string) {
	b.t.Helper()
	b.call("Input.insertText", `{"text": `+quoted(text)+`}`, nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
