package store

import (
	"fmt"
	"time"
)

// A folderID tells a file or a folder from every other. A rename keeps it, and no copy or archive has it.
type folderID struct {
	Inode uint64 `json:"inode"`
	// Born is in nanoseconds, or zero where the file system does not say. It tells apart two that
	// have had the same inode.
	Born int64 `json:"born,omitempty"`
}

func (id folderID) String() string { return fmt.Sprintf("%d-%d", id.Inode, id.Born) }

// facts are what the kernel alone decides about a file.
type facts struct {
	folderID
	// device may change at a reboot, so it is no part of the id.
	device  uint64
	changed time.Time
	owner   int
	private bool
}
