package server

import (
	"os"
	"runtime"
	"runtime/metrics"

	"pimux/sessions/api"
)

func (s *Server) info(caller, api.None) (api.ServerInfo, error) {
	info := api.ServerInfo{
		PID: os.Getpid(), Root: s.project.Root, Socket: s.project.Socket(), Log: s.project.Log(),
		Panes: len(s.agents), Clients: s.clients(),
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	info.Goroutines, info.HeapBytes = runtime.NumGoroutine(), heap[0].Value.Uint64()
	for _, sh := range s.shells {
		if sh.exit == "" {
			info.Panes++
		}
	}
	for _, sess := range s.sessions {
		if sess.Running() {
			info.Sessions++
		}
	}
	return info, nil
}

func (s *Server) stop(caller, api.None) (api.None, error) {
	s.stopping = true
	return api.None{}, nil
}
