package servetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Params are the parameters of a DevTools command.
type Params = map[string]any

// A Browser is one tab of a headless Chromium, driven over the DevTools pipe.
type Browser struct {
	// Complaints are the page's uncaught exceptions and breaches of its security policy, so far.
	Complaints []string
	// Requests are the addresses that the page has asked for, so far.
	Requests []string

	t       *testing.T
	to      io.Writer
	from    *os.File
	reader  *bufio.Reader
	session string
	lastID  int
}

// NewBrowser starts Chromium for the length of a test.
func NewBrowser(t *testing.T) *Browser {
	t.Helper()
	program := FindProgram(t, "Chromium", "chromium", "chromium-browser", "google-chrome")
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium has no sandbox for root.
	}
	commands, to, err := os.Pipe()
	must(t, err)
	from, answers, err := os.Pipe()
	must(t, err)
	process := exec.Command(program, args...)
	process.ExtraFiles, process.SysProcAttr = []*os.File{commands, answers}, &syscall.SysProcAttr{Setpgid: true}
	must(t, process.Start())
	must(t, commands.Close())
	must(t, answers.Close())
	t.Cleanup(func() {
		// Its helper processes share its group, and would go on writing to the profile.
		must(t, syscall.Kill(-process.Process.Pid, syscall.SIGKILL))
		_, _, _ = process.Wait(), to.Close(), from.Close()
	})

	b := &Browser{t: t, to: to, from: from, reader: bufio.NewReader(from)}
	var target struct{ TargetID, SessionID string }
	b.Call("Target.createTarget", Params{"url": "about:blank"}, &target)
	b.Call("Target.attachToTarget", Params{"targetId": target.TargetID, "flatten": true}, &target)
	b.session = target.SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.Call(domain+".enable", Params{}, nil)
	}
	return b
}

// Call sends a DevTools command, and decodes its result into result unless that is nil.
func (b *Browser) Call(method string, params Params, result any) {
	b.t.Helper()
	b.lastID++
	command := Params{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, err := json.Marshal(command)
	must(b.t, err)
	_, err = b.to.Write(append(data, 0))
	must(b.t, err)
	must(b.t, b.from.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		data, err := b.reader.ReadBytes(0)
		must(b.t, err)
		var message struct {
			ID                    int
			Method                string
			Params, Result, Error json.RawMessage
		}
		must(b.t, json.Unmarshal(data[:len(data)-1], &message))
		switch {
		case message.ID != b.lastID:
			b.note(message.Method, message.Params)
		case message.Error != nil:
			b.t.Fatalf("%s: %s", method, message.Error)
		default:
			if result != nil {
				must(b.t, json.Unmarshal(message.Result, result))
			}
			return
		}
	}
}

func (b *Browser) note(event string, params json.RawMessage) {
	var details struct {
		Entry   struct{ Source string }
		Request struct{ URL string }
	}
	must(b.t, json.Unmarshal(params, &details))
	switch {
	case event == "Runtime.exceptionThrown", event == "Log.entryAdded" && details.Entry.Source == "security":
		b.Complaints = append(b.Complaints, string(params))
	case event == "Network.requestWillBeSent":
		b.Requests = append(b.Requests, details.Request.URL)
	}
}

// Open loads an address.
func (b *Browser) Open(address string) {
	b.t.Helper()
	b.Call("Page.navigate", Params{"url": address}, nil)
	b.Await(fmt.Sprintf(`location.href.startsWith(%q) && document.readyState === "complete"`, address))
}

// Reload loads the page again.
func (b *Browser) Reload() {
	b.t.Helper()
	b.Eval("window.isOld = true")
	b.Call("Page.reload", Params{}, nil)
	b.Await(`!window.isOld && document.readyState === "complete"`)
}

// Eval returns the value of a JavaScript expression as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.Call("Runtime.evaluate", Params{"expression": expression, "returnByValue": true, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return fmt.Sprint(answer.Result.Value)
}

// Await waits until a JavaScript expression is true.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	Eventually(b.t, expression, func() bool { return b.Eval("!!("+expression+")") == "true" })
}

// Press presses Tab, Enter, Home, End, ArrowLeft or ArrowRight.
func (b *Browser) Press(key string) {
	b.t.Helper()
	event := Params{"key": key, "code": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	for _, event["type"] = range []string{"keyDown", "keyUp"} {
		b.Call("Input.dispatchKeyEvent", event, nil)
	}
}

// Type writes text into the field with an id.
func (b *Browser) Type(id, text string) {
	b.t.Helper()
	b.Eval(fmt.Sprintf("document.getElementById(%q).focus()", id))
	b.Call("Input.insertText", Params{"text": text}, nil)
}

// Click clicks the first element that a selector finds. The user must be able to see it.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	b.Eval(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

// Drop drags files and folders onto the page.
func (b *Browser) Drop(paths ...string) {
	b.t.Helper()
	for _, step := range []string{"dragEnter", "dragOver", "drop"} {
		b.Call("Input.dispatchDragEvent", Params{"type": step, "x": 200, "y": 30, "data": Params{"items": []any{}, "files": paths, "dragOperationsMask": 1}}, nil)
	}
}

// Screen sets the window's size and the user's colour scheme, "light" or "dark".
func (b *Browser) Screen(width, height int, scheme string) {
	b.t.Helper()
	b.Call("Emulation.setDeviceMetricsOverride", Params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}, nil)
	b.Call("Emulation.setEmulatedMedia", Params{"features": []Params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// Screenshot saves the window as NAME.png in $QTR_SCREENSHOTS, if that is set.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	if dir := os.Getenv("QTR_SCREENSHOTS"); dir != "" {
		var image struct{ Data []byte }
		b.Await("!document.getAnimations().length")
		b.Call("Page.captureScreenshot", Params{}, &image)
		must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), image.Data, 0o644))
	}
}
