package server

import (
	"log/slog"
	"os"
	"time"

	"pimux/panes"
	"pimux/sessions/api"
	"pimux/sessions/schedule"
	"pimux/sessions/store"
)

// This file holds what a server takes over from its project's former paths.

// openBook opens the project's schedules. A project without any takes those that were kept under
// its path by an earlier release, or those of the project whose place the user has given it.
func (s *Server) openBook() (*schedule.Book, error) {
	path := api.SchedulesFile(s.store.ID())
	for _, name := range s.store.FormerNames() {
		info, err := os.Stat(api.SchedulesFile(name))
		if err != nil || exists(path) {
			continue
		}
		// A file from before the folder was made may be of another project that had this path.
		if name == store.PathKey(s.project.Root) && info.ModTime().Before(s.store.Born()) {
			if err := pauseAll(api.SchedulesFile(name), s.project.Root); err != nil {
				return nil, err
			}
		}
		if err := os.Rename(api.SchedulesFile(name), path); err != nil {
			return nil, err
		}
	}
	book, err := schedule.Open(path, s.project.Root)
	if err == nil {
		book.Root = s.project.Root
	}
	return book, err
}

func pauseAll(path, root string) error {
	book, err := schedule.Open(path, root)
	if err != nil {
		return err
	}
	for _, entry := range book.Schedules {
		entry.Paused, entry.Next = true, time.Time{}
		entry.Last = "paused, because it is older than the project's folder: resume it if it is this project's"
	}
	return book.Save()
}

// sweepFormerRoots ends what a server that was killed at a former path has left of a session.
func (s *Server) sweepFormerRoots(id string) {
	for _, root := range s.store.FormerRoots() {
		if err := panes.Sweep(api.Project{Root: root}.Mark(id)); err != nil {
			slog.Error("sweep", "session", id, "error", err)
		}
	}
}
