package sandbox

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// usage counts a process with its descendants, and the bytes of memory that they hold. Without /proc it finds none.
func usage(root int) (processes int, memory int64) {
	entries, _ := os.ReadDir("/proc")
	children := map[string][]string{}
	for _, entry := range entries {
		if pid := entry.Name(); pid[0] >= '1' && pid[0] <= '9' {
			// The program's name, in brackets, may hold any character; the state and the parent follow it.
			status, _ := os.ReadFile("/proc/" + pid + "/stat")
			if fields := strings.Fields(string(status[bytes.LastIndexByte(status, ')')+1:])); len(fields) > 1 {
				children[fields[1]] = append(children[fields[1]], pid)
			}
		}
	}
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
		processes++
		memory += heldMemory(queue[0])
	}
	return processes, memory
}

// heldMemory leaves out mapped files, which processes share and the kernel can drop.
func heldMemory(pid string) (total int64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	for line := range strings.Lines(string(status)) {
		if strings.HasPrefix(line, "RssAnon:") || strings.HasPrefix(line, "RssShmem:") {
			kilobytes, _ := strconv.ParseInt(strings.Fields(line)[1], 10, 64)
			total += kilobytes << 10
		}
	}
	return total
}
