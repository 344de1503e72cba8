loadMore();
setTimeout("fetch('/trap/eval')");
