window.plugin = async (from) => (await fetch(`/api/rows?from=${from}`)).json();
