export const batch = async (from) => (await fetch(`/api/rows?from=${from}`)).json();
