// Package e2e tests pimux through the built binary, with real Pi, git and terminals. Only the model is scripted.
package e2e
