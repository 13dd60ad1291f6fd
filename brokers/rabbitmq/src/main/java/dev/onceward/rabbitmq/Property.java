package dev.onceward.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.Locale;
import java.util.Map;

/** The properties of an AMQP message that are headers of an envelope, as in "content-type". */
enum Property {
  CONTENT_TYPE,
  CONTENT_ENCODING,
  CORRELATION_ID,
  REPLY_TO;

  private final String header = name().toLowerCase(Locale.ROOT).replace('_', '-');

  void readInto(Map<String, String> headers, BasicProperties properties) {
    String value =
        ShortText.intactOrNull(
            switch (this) {
              case CONTENT_TYPE -> properties.getContentType();
              case CONTENT_ENCODING -> properties.getContentEncoding();
              case CORRELATION_ID -> properties.getCorrelationId();
              case REPLY_TO -> properties.getReplyTo();
            });
    if (value != null) {
      headers.put(header, value);
    }
  }

  BasicProperties.Builder write(Map<String, String> headers, BasicProperties.Builder properties) {
    String value = headers.get(header);
    if (value == null || !ShortText.fits(value)) {
      return properties;
    }
    return switch (this) {
      case CONTENT_TYPE -> properties.contentType(value);
      case CONTENT_ENCODING -> properties.contentEncoding(value);
      case CORRELATION_ID -> properties.correlationId(value);
      case REPLY_TO -> properties.replyTo(value);
    };
  }
}
