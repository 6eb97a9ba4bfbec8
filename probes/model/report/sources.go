package report

// MyIndexAction chooses the user's own index in place of the project's at a host.
func MyIndexAction(host string) Action {
	return Action{ID: ActionMyIndex, Label: "Use My Own Index in Place of " + host, Host: host}
}
