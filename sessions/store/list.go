package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// List returns every session, newest first, without reading a transcript. live are the sessions
// that a server holds; any other that looks as if it ran has been interrupted.
func (st Store) List(live []view.Session) ([]view.Session, error) {
	heads, err := st.list(live, true)
	views := make([]view.Session, len(heads))
	for i, h := range heads {
		views[i] = h.Session
	}
	return views, err
}

// A Head is a session in a listing that must be quick. Its Tasks and Members may be left unread,
// unless a task was interrupted.
type Head struct {
	view.Session
	stored []byte // the View's JSON, without its opening brace and Dir
}

// Heads is List for callers that need no tasks and members, other than to pass them on as JSON.
func (st Store) Heads(live []view.Session) ([]*Head, error) { return st.list(live, false) }

// AppendJSON appends the whole View.
func (h *Head) AppendJSON(out []byte) ([]byte, error) {
	if h.stored == nil {
		data, err := json.Marshal(h.Session)
		return append(out, data...), err
	}
	dir, err := json.Marshal(h.Dir)
	return append(fmt.Appendf(out, `{"dir":%s,`, dir), h.stored...), err
}

func (st Store) list(live []view.Session, whole bool) ([]*Head, error) {
	dirs, err := st.dirs()
	if err != nil {
		return nil, err
	}
	for _, v := range live {
		delete(dirs, v.ID)
	}
	ids := slices.Collect(maps.Keys(dirs))
	heads := make([]*Head, len(ids), len(ids)+len(live))
	var wg sync.WaitGroup
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(ids)); i = next.Add(1) - 1 {
				heads[i] = st.summary(ids[i], dirs[ids[i]], whole)
			}
		})
	}
	wg.Wait()
	for _, v := range live {
		heads = append(heads, &Head{Session: v})
	}
	slices.SortFunc(heads, func(a, b *Head) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return heads, nil
}

// Find returns the session whose id starts with prefix: from live, or in full from its journal.
func (st Store) Find(prefix string, live []view.Session) (view.Session, error) {
	ids := make([]string, len(live))
	for i, v := range live {
		ids[i] = v.ID
	}
	id, err := st.Resolve(prefix, ids)
	if err != nil {
		return view.Session{}, err
	}
	if i := slices.Index(ids, id); i >= 0 {
		return live[i], nil
	}
	return st.Read(id, view.Full), nil
}

// summary reads state.json, or the journal if that is ahead of it. It believes no state.json in the checkout.
func (st Store) summary(id, dir string, whole bool) *Head {
	if dir != st.own(id) {
		return &Head{Session: st.Read(id, view.Brief)}
	}
	data, err := readPlain(dir+"/"+snapshotName, maxWhole)
	// Quotes inside a JSON string are escaped, so these can only be keys.
	start, tasks := bytes.Index(data, []byte(`"id":`)), bytes.Index(data, []byte(`,"tasks":[`))
	var stored []byte
	if !whole && start >= 0 && tasks > start && !bytes.Contains(data[tasks:], []byte(`"status":"interrupted"`)) && gjson.ValidBytes(data) {
		stored, data = bytes.TrimSpace(data[start:]), append(data[:tasks:tasks], '}')
	}
	var snap snapshot
	if err == nil && json.Unmarshal(data, &snap) == nil && snap.Format == sessions.Format && snap.ID == id && snap.Status != graph.Running && !st.mayNeedReminder(snap) {
		if info, err := os.Stat(dir + "/" + journalName); err == nil && info.Size() == snap.JournalSize {
			snap.Dir = dir
			return &Head{snap.Session, stored}
		}
	}
	return &Head{Session: st.Read(id, view.Brief)}
}

// recentFailure is how long before the upgrade a session may have failed, to be brought into view. Nothing
// says whether a person saw it, and a project's whole history of failures would bury those that matter.
const recentFailure = 7 * 24 * time.Hour

// mayNeedReminder reports whether only its journal tells if a session of the first release stays in view.
func (st Store) mayNeedReminder(snap snapshot) bool {
	failedLately := snap.Status == graph.Failed && st.project != nil && st.project.Registered.Sub(snap.Updated) < recentFailure
	return !snap.Reminders && snap.Closed == "" && (snap.Base != "" || failedLately)
}

// Read describes a session that the caller's server does not hold, from its journal. It changes nothing on disk.
func (st Store) Read(id string, detail view.Detail) view.Session {
	dir := st.Dir(id)
	s, _, err := replay(dir)
	var v view.Session
	if s != nil && s.Seq > 0 {
		if !s.Running() || !locked(dir) {
			s.Recover(sessions.ServerLost)
		}
		v = view.Of(s, detail)
		if st.vet(dir) != nil {
			v.Distrust()
		}
	} else if errors.Is(err, sessions.ErrImported) {
		v, err = readImported(dir, detail)
	} else {
		v = transcriptsOnly(dir)
	}
	v.ID, v.Dir, v.Foreign = id, dir, errors.Is(err, sessions.ErrForeign) || v.Imported != ""
	if err != nil && !errors.Is(err, sessions.ErrForeign) {
		v.Problem = err.Error()
	}
	return v
}

func transcriptsOnly(dir string) view.Session {
	v := view.Session{Status: sessions.Unknown, Tasks: []view.Task{}, Members: []view.Member{}}
	if info, err := os.Stat(dir); err == nil {
		v.Created, v.Updated = info.ModTime(), info.ModTime()
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		v.Problem = err.Error()
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), sessions.TranscriptExt); ok {
			v.Members = append(v.Members, view.Member{Name: name})
		}
	}
	return v
}
