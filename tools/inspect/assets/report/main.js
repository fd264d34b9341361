startTable();
startTimeline();
document.body.dataset.ready = "true";
