package com.example;

record SendReceipt(long orderId) {}
