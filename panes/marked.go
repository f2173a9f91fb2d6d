package panes

import (
	"bytes"
	"os"
)

// Marked finds the other processes of this user whose environment has an entry that starts with
// prefix. It maps each one's id to the rest of that entry.
func Marked(prefix string) (map[int]string, error) {
	all, err := processes()
	found := map[int]string{}
	for _, p := range all {
		if rest, ok := markOf(p.pid, prefix); ok && p.pid != os.Getpid() {
			found[p.pid] = rest
		}
	}
	return found, err
}

func markOf(pid int, prefix string) (rest string, ok bool) {
	for entry := range bytes.SplitSeq(environ(pid), []byte{0}) {
		if rest, ok := bytes.CutPrefix(entry, []byte(prefix)); ok {
			return string(rest), true
		}
	}
	return "", false
}
