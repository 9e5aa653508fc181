package lang

import (
	"slices"
	"strconv"
	"strings"
)

// A Trace is one format of stack traces.
type Trace struct {
	// Marks are texts of which the last line of a frame holds one. They spare most lines the pattern.
	Marks Words
	// Frame has the groups file and line, and may have owner and function.
	Frame    *Pattern
	TwoLines bool
	// Library matches the owner or file of a frame in the runtime or a test framework.
	Library *Pattern
	// NearestLast is true if the frame that failed is printed last.
	NearestLast bool
}

// A Frame is one call in a stack trace. What the trace does not give is empty.
type Frame struct {
	File string
	Line int
	// Owner is the class or package as the trace spells it, such as "org.shop.Till$Drawer".
	Owner    string
	Function string
	// Library is true for the language's runtime and for test frameworks.
	Library bool
}

// Frames finds the stack traces in a text. It returns their frames, nearest to the failure first, and the text without them.
func Frames(text string) (frames []Frame, rest string) {
	var kept []string
	var reversed []Frame
	for line := range strings.Lines(text) {
		for _, table := range tables {
			for _, trace := range table.Traces {
				if !trace.isMarked(line) {
					continue
				}
				above := 0
				if trace.TwoLines {
					above = min(1, len(kept))
				}
				found, remainder := trace.cut(strings.Join(kept[len(kept)-above:], "") + line)
				if found == nil {
					continue
				}
				if kept, line = kept[:len(kept)-above], remainder; trace.NearestLast {
					reversed = append(reversed, found...)
				} else {
					frames = append(frames, found...)
				}
			}
		}
		kept = append(kept, line)
	}
	slices.Reverse(reversed)
	return append(frames, reversed...), strings.Join(kept, "")
}

func (t *Trace) isMarked(line string) bool {
	for mark := range strings.FieldsSeq(string(t.Marks)) {
		if strings.Contains(line, mark) {
			return true
		}
	}
	return false
}

// cut takes out every frame, since a tracker may have run the lines of a trace together.
func (t *Trace) cut(text string) (frames []Frame, rest string) {
	pattern := t.Frame.regexp()
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		group := func(name string) string {
			if i := pattern.SubexpIndex(name); i > 0 {
				return match[i]
			}
			return ""
		}
		frame := Frame{File: group("file"), Owner: group("owner"), Function: group("function")}
		frame.Line, _ = strconv.Atoi(group("line")) // 0 if there is none
		frame.Library = t.Library.Match(frame.Owner) || t.Library.Match(frame.File)
		frames = append(frames, frame)
	}
	if frames == nil {
		return nil, text
	}
	return frames, pattern.ReplaceAllString(text, "")
}
