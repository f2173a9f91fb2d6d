package sessions

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"pimux/teams/graph"
)

// ServerLost is the error of tasks that were open when their server ended without a word.
const ServerLost = "the server ended while the task was open"

// List returns every session, newest first, without reading a transcript. live are the sessions
// that a server holds; any other that looks as if it ran has been interrupted.
func (st Store) List(live []View) ([]View, error) {
	ids, err := st.ids()
	if err != nil {
		return nil, err
	}
	for _, v := range live {
		if i, found := slices.BinarySearch(ids, v.ID); found {
			ids = slices.Delete(ids, i, i+1)
		}
	}
	views := make([]View, len(ids), len(ids)+len(live))
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		wg.Go(func() {
			for i := worker; i < len(ids); i += workers {
				views[i] = st.summary(ids[i])
			}
		})
	}
	wg.Wait()
	views = append(views, live...)
	slices.SortFunc(views, func(a, b View) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return views, nil
}

// Find returns the session whose id starts with prefix: from live, or in full from its journal.
func (st Store) Find(prefix string, live []View) (View, error) {
	ids := make([]string, len(live))
	for i, v := range live {
		ids[i] = v.ID
	}
	id, err := st.Resolve(prefix, ids)
	if err != nil {
		return View{}, err
	}
	if i := slices.Index(ids, id); i >= 0 {
		return live[i], nil
	}
	return st.Read(id, Full), nil
}

func (st Store) summary(id string) View {
	dir := st.Dir(id)
	var snap snapshot
	data, err := os.ReadFile(filepath.Join(dir, snapshotName))
	if err == nil && json.Unmarshal(data, &snap) == nil && snap.Format == Format && snap.ID == id && snap.Status != graph.Running {
		if info, err := os.Stat(filepath.Join(dir, journalName)); err == nil && info.Size() == snap.JournalSize {
			snap.Dir = dir
			return snap.View
		}
	}
	return st.Read(id, Brief)
}

// Read describes a session that no server holds, from its journal. It changes nothing on disk.
func (st Store) Read(id string, detail Detail) View {
	s, _, err := st.Open(id)
	var v View
	if s != nil && s.Seq > 0 {
		s.Recover(ServerLost)
		v = s.View(detail)
	} else {
		v = st.transcriptsOnly(id)
	}
	v.ID, v.Dir, v.Foreign = id, st.Dir(id), errors.Is(err, ErrForeign)
	if err != nil && !v.Foreign {
		v.Problem = err.Error()
	}
	return v
}

// Unknown is the status of a session whose state cannot be read.
const Unknown graph.Status = "unknown"

func (st Store) transcriptsOnly(id string) View {
	v := View{Status: Unknown, Tasks: []TaskView{}, Members: []MemberView{}}
	if info, err := os.Stat(st.Dir(id)); err == nil {
		v.Created, v.Updated = info.ModTime(), info.ModTime()
	}
	entries, err := os.ReadDir(st.Dir(id))
	if err != nil {
		v.Problem = err.Error()
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), transcriptExt); ok {
			v.Members = append(v.Members, MemberView{Name: name})
		}
	}
	return v
}
