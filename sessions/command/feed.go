package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

const defaultFeedLimit = 50

// feed reads what has happened, and follows it.
type feed struct{ *results }

func (h *feed) route(r *server.Routes) { r.Handle(api.Feed, h.read) }

func (h *feed) read(ctx context.Context, from server.Caller, args api.FeedArgs) (page api.FeedPage, err error) {
	var stored *sessions.State // of a session that is not held
	var size int64
	if args.Session == "" && !args.Follow {
		stored = h.latestUnlessHeld(ctx, from)
	}
	if args.Session != "" {
		view, sess, err := h.sessions.Read(from, args.Session)
		if err != nil {
			return page, err
		}
		args.Session = view.ID
		if view.Imported != "" {
			return h.importedFeed(ctx, args)
		}
		if sess == nil {
			size = h.sessions.Store.JournalSize(view.ID)
			if stored, err = h.sessions.Store.Open(view.ID); stored == nil {
				return page, err
			}
		}
	}
	err = h.loop.Await(ctx, func(tx *server.Tx) (bool, error) {
		var states []*sessions.State
		for _, sess := range tx.Mailboxes() {
			if sess.ID == args.Session || args.Session == "" && (sess.ID == sessions.Outside || from.MayUse(sess.ID, sess.Owner) == nil) {
				states = append(states, sess.State)
			}
		}
		if stored != nil && tx.Session(stored.ID) == nil {
			states = append(states, stored)
		}
		page = readFeed(states, args)
		// A session that was held and has been let go must be read from its journal, by the next call.
		held := len(states) > 0 && states[0] != stored
		letGo := args.Session != "" && !held && (stored == nil || h.sessions.Store.JournalSize(args.Session) != size)
		return letGo || len(page.Entries) > 0 || !args.Follow || args.After == nil, nil
	})
	return page, err
}

// importedFeed is a feed to which nothing is ever added.
func (h *feed) importedFeed(ctx context.Context, args api.FeedArgs) (api.FeedPage, error) {
	after := args.After[args.Session]
	entries, err := h.sessions.Store.Feed(args.Session, max(after, 0))
	if err == nil && len(entries) == 0 && args.Follow && args.After != nil {
		err = h.loop.Await(ctx, func(*server.Tx) (bool, error) { return false, nil })
	}
	return api.FeedPage{Cursor: map[string]int{args.Session: after + len(entries)}, Entries: chosen(entries, args)}, err
}

// chosen keeps the entries that args ask for.
func chosen(entries []sessions.Entry, args api.FeedArgs) []sessions.Entry {
	entries = slices.DeleteFunc(entries, func(e sessions.Entry) bool {
		about := args.Member == "" || strings.EqualFold(e.Who, args.Member) || strings.EqualFold(e.To, args.Member)
		return !about || args.Chat && e.Kind != sessions.EventMessage
	})
	if args.After != nil {
		return entries
	}
	return entries[max(0, len(entries)-cmp.Or(int(args.Limit), defaultFeedLimit)):]
}

// latestUnlessHeld reads the latest session if the server holds none, as `pimux status` does.
func (h *feed) latestUnlessHeld(ctx context.Context, from server.Caller) *sessions.State {
	var held int
	h.loop.Post(func(tx *server.Tx) { held = len(tx.Sessions()) })
	if held > 0 {
		return nil
	}
	views, _ := h.status(ctx, from, api.StatusArgs{}) // the feed of agents outside a team stands without it
	if len(views) == 0 {
		return nil
	}
	state, _ := h.sessions.Store.Open(views[0].ID) // a damaged one gives what can be read
	return state
}

// followedSince is the key under which a cursor has the time of its first page, in Unix milliseconds.
const followedSince = ""

func readFeed(states []*sessions.State, args api.FeedArgs) api.FeedPage {
	page := api.FeedPage{Entries: []sessions.Entry{}, Cursor: map[string]int{}}
	page.Cursor[followedSince] = int(time.Now().UnixMilli())
	maps.Copy(page.Cursor, args.After)
	for _, state := range states {
		after, known := args.After[state.ID]
		for _, e := range state.Feed(after) {
			if !known && e.Time.UnixMilli() < int64(args.After[followedSince]) {
				continue // the past of a session that has been opened since is not news
			}
			page.Entries = append(page.Entries, e)
		}
		page.Cursor[state.ID] = state.FeedLen()
	}
	if len(states) > 1 {
		slices.SortStableFunc(page.Entries, func(a, b sessions.Entry) int { return a.Time.Compare(b.Time) })
	}
	page.Entries = chosen(page.Entries, args)
	return page
}
