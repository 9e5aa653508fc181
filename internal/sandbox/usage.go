package sandbox

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A family is a process with its descendants.
type family struct {
	root string
	// parents is by process id. It spares reading about all the machine's processes at every look.
	parents map[string]string
}

// usage counts the processes, and the bytes of memory that they hold. Without /proc it finds none.
func (f *family) usage() (processes int, memory int64) {
	entries, _ := os.ReadDir("/proc")
	parents, children := map[string]string{}, map[string][]string{}
	for _, entry := range entries {
		pid := entry.Name()
		if pid[0] < '1' || pid[0] > '9' {
			continue
		}
		// A process whose parent has ended has a new one.
		parent, known := f.parents[pid]
		if _, hasParent := f.parents[parent]; !known || !hasParent && parent != "0" {
			// The program's name, in brackets, may hold any character; the state and the parent follow it.
			status, _ := os.ReadFile("/proc/" + pid + "/stat")
			if fields := strings.Fields(string(status[bytes.LastIndexByte(status, ')')+1:])); len(fields) > 1 {
				parent = fields[1]
			}
		}
		parents[pid], children[parent] = parent, append(children[parent], pid)
	}
	f.parents = parents
	for queue := []string{f.root}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
		processes++
		// Mapped files do not count: processes share them, and the kernel can drop them.
		memory += bytesIn("/proc/"+queue[0]+"/status", "RssAnon:", "RssShmem:")
	}
	return processes, memory
}

// bytesIn adds up the named sizes in a file of /proc.
func bytesIn(file string, names ...string) (total int64) {
	status, _ := os.ReadFile(file)
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(names, fields[0]) {
			kilobytes, _ := strconv.ParseInt(fields[1], 10, 64)
			total += kilobytes << 10
		}
	}
	return total
}

// Capacity returns how many commands the machine can run at once. One more than it has cores fills the gaps
// while a command waits, or while the last long ones finish.
func Capacity() int {
	const usualMemory = 3 << 29
	capacity := runtime.GOMAXPROCS(0) + 1
	if total := bytesIn("/proc/meminfo", "MemTotal:"); total > 0 {
		return max(1, min(capacity, int(total/usualMemory)))
	}
	return capacity
}
