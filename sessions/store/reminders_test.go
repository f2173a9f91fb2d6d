package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pimux/teams/graph"
)

func TestUnmergedWorkOfTheFirstReleaseStaysInView(t *testing.T) {
	const id = "5c182062"
	st, err := Register(newRoot(t))
	must(t, err)
	must(t, os.CopyFS(st.own(id), os.DirFS("testdata/in-checkout/"+id)))
	stored, err := os.ReadFile(filepath.Join(st.own(id), snapshotName))
	must(t, err)
	heads, err := st.Heads(nil)
	must(t, err)
	if bytes.Contains(stored, []byte("unmerged")) || !heads[0].StaysInView() {
		t.Errorf("the listing has %+v", heads[0].Session)
	}
	for age, want := range map[time.Duration]bool{time.Hour: true, 2 * recentFailure: false} {
		if got := st.mayNeedReminder(snapshot{Status: graph.Failed, Updated: time.Now().Add(-age)}); got != want {
			t.Errorf("a failure of %v ago needs a reminder: %v", age, got)
		}
	}
}
