package dev.txqueue.tutorial;

record Welcome(String email) {}
